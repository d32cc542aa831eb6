"""Guesses how a project's own packages are installed on one of GitHub's Ubuntu runners."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from probant_core._schema.suite import RunnerName

_VENV: Final = 'echo "$PWD/.venv/bin" >> "$GITHUB_PATH"'
_NODE_LOCKS: Final = {
    "pnpm-lock.yaml": ("corepack enable", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("corepack enable", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun install --frozen-lockfile",),
    "bun.lockb": ("bun install --frozen-lockfile",),
    "package-lock.json": ("npm ci",),
}
_PYTHON_LOCKS: Final = {
    "uv.lock": ("uv sync --locked --all-packages", _VENV),
    "poetry.lock": ("uv venv", "uvx poetry install", _VENV),
    "Pipfile.lock": ("uv venv", "uvx pipenv sync --dev", _VENV),
}
_PYTHON_FILES: Final = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
_OTHERS: Final = {
    "Gemfile": ("sudo gem install bundler", "bundle config set --local path vendor/bundle", "bundle install"),
    "composer.json": ("composer install --no-interaction",),
    "go.mod": ("go mod download",),
    "Cargo.toml": ("cargo build",),
}


@dataclass(frozen=True)
class Install:
    """Commands, and the folder to run them in, from the repository's root."""

    name: str
    folder: str
    commands: tuple[str, ...]


@dataclass(frozen=True)
class Dependencies:
    """What a job does before it can run the project."""

    installs: tuple[Install, ...] = ()
    node_version_file: str | None = None

    @property
    def needs_bun(self) -> bool:
        """Whether the job must set Bun up. The other package managers come with the runner, corepack or uv."""
        return any(install.commands[0].startswith("bun ") for install in self.installs)


def guess_dependencies(repository: Path, project: Path, suite: tuple[RunnerName, Path] | None) -> Dependencies:
    """Guesses from the project's files. `suite` is the framework and folder of its tests, if the plan runs them."""
    homes = [project]
    if suite and suite[1].is_relative_to(repository):
        homes.append(suite[1])
    found = {(folder, commands): name for home in homes for name, folder, commands in _installs(repository, home)}
    if suite:
        program = "npx --no playwright"
        if suite[0] == "pytest":
            program = "playwright"
        elif any((folder / "yarn.lock").is_file() for folder in _folders_up_to(repository, homes[-1])):
            program = "yarn playwright"  # Yarn may keep no `node_modules` for npx to look in.
        found[homes[-1], (f"{program} install --with-deps",)] = "the suite's browsers"
    installs = (Install(name, at.relative_to(repository).as_posix(), lines) for (at, lines), name in found.items())
    versions = (folder / name for folder in _folders_up_to(repository, project) for name in (".nvmrc", ".node-version"))
    version = next(filter(Path.is_file, versions), None)
    return Dependencies(tuple(installs), version.relative_to(repository).as_posix() if version else None)


def _installs(repository: Path, home: Path) -> Iterator[tuple[str, Path, tuple[str, ...]]]:
    """The name, folder and commands of each install that `home` needs. A workspace's lock file may lie above it."""
    folders = _folders_up_to(repository, home)
    if (home / "package.json").is_file():
        yield "Node packages", *(_find_lock(folders, _NODE_LOCKS) or (home, ("npm install",)))
    listed = [name for name in _PYTHON_FILES if (home / name).is_file()]
    is_package = any((home / name).is_file() for name in ("pyproject.toml", "Pipfile"))
    if is_package and (locked := _find_lock(folders, _PYTHON_LOCKS)):
        yield "Python packages", *locked
    elif listed or (home / "pyproject.toml").is_file():
        files = " ".join(f"-r {name}" for name in listed or ["pyproject.toml"])
        yield "Python packages", home, ("uv venv", f"uv pip install {files}", _VENV)
    for name, commands in _OTHERS.items():
        if (home / name).is_file():
            yield f"what {name} names", home, commands


def _find_lock(folders: list[Path], locks: Mapping[str, tuple[str, ...]]) -> tuple[Path, tuple[str, ...]] | None:
    return next(((at, locks[name]) for at in folders for name in locks if (at / name).is_file()), None)


def _folders_up_to(repository: Path, start: Path) -> list[Path]:
    return [folder for folder in (start, *start.parents) if folder.is_relative_to(repository)]
