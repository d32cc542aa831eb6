"""Finds a project's Playwright, its config and Node."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from probant_core._errors import UsageError
from probant_core._suites.detect import config_in, configs_below

_PACKAGES = ("@playwright/test", "playwright")
_MIN_VERSION = (1, 45)
_INSTALL_COMMANDS = {"pnpm-lock.yaml": "pnpm install", "yarn.lock": "yarn install", "bun.lock": "bun install"}


@dataclass(frozen=True)
class Project:
    """A project whose Playwright can be started."""

    folder: Path
    config: Path | None
    package: str
    node: str
    node_options: str = ""
    """What Node needs to find the packages of a Yarn project that has no `node_modules`."""

    @property
    def home(self) -> Path:
        """The folder that the config's paths start at."""
        return self.config.parent if self.config else self.folder


def find_project(folder: Path, named: Path | None, environment: Mapping[str, str]) -> Project:
    """Finds the project in a folder, or that of a named config. Raises `UsageError` if its Playwright cannot run."""
    if named is None:
        config = _only_config(folder)
        folder = config.parent if config else folder
    elif (config := config_in(named) if named.is_dir() else named) is None or not config.is_file():
        raise UsageError(f"There is no Playwright config at {named}. Check --config, which starts at --cwd.")
    package, node_options = _find_package(config.parent if config else folder, configured=config is not None)
    if (node := shutil.which("node", path=environment.get("PATH"))) is None:
        raise UsageError("Playwright's tests need Node, and `node` is not on the PATH. Install Node 18 or newer.")
    return Project(folder, config, package, node, node_options)


def _only_config(folder: Path) -> Path | None:
    configs = configs_below(folder)
    if len(configs) > 1:
        names = ", ".join(config.relative_to(folder).as_posix() for config in configs[:8])
        raise UsageError(f"{folder} holds several Playwright configs: {names}. Choose one with --config or --cwd.")
    return configs[0] if configs else None


def _find_package(home: Path, *, configured: bool) -> tuple[str, str]:
    """The name of the installed Playwright package, and the options that Node needs to load it."""
    folders = (home, *home.parents)
    for package in _PACKAGES:
        for folder in folders:
            if (manifest := folder / "node_modules" / package / "package.json").is_file():
                _check_version(package, manifest)
                return package, ""
    for folder in folders:
        if (table := folder / ".pnp.cjs").is_file() and b'"@playwright/test"' in table.read_bytes():
            loader = folder / ".pnp.loader.mjs"
            options = f"--require {json.dumps(str(table), ensure_ascii=False)}"
            return _PACKAGES[0], f"{options} --experimental-loader {loader.as_uri()}" if loader.is_file() else options
    if not configured:
        raise UsageError(
            f"{home} has no Playwright tests. Give --cwd the package that has them, "
            "or install Playwright with `npm init playwright@latest`."
        )
    commands = (
        command for folder in folders for lock, command in _INSTALL_COMMANDS.items() if (folder / lock).exists()
    )
    raise UsageError(
        f"@playwright/test is not installed for {home}. "
        f"Install the project's packages with `{next(commands, 'npm install')}`."
    )


def _check_version(package: str, manifest: Path) -> None:
    with suppress(OSError, ValueError, KeyError):
        version = json.loads(manifest.read_bytes())["version"]
        if tuple(map(int, version.split(".")[:2])) < _MIN_VERSION:
            raise UsageError(f"The project has {package} {version}, and probant needs 1.45 or newer. Update it.")
