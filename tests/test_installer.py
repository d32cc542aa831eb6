"""apps/site/install.sh, run for real on a tiny package that needs no index."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name == "nt", reason="Windows installs with uv")

INSTALLER = Path(__file__).resolve().parents[1] / "apps/site/install.sh"
TOOLS = "sh cat chmod dirname git grep ln mkdir mktemp readlink realpath rm sed uname".split()  # noqa: SIM905
PYPROJECT = """\
[project]
name = "probant"
version = "1"

[build-system]
requires = []
build-backend = "backend"
backend-path = ["."]
"""
BACKEND = r"""
import zipfile

def build_wheel(folder, config_settings=None, metadata_directory=None):
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: probant\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\nprobant = tiny:main\nprobant-mcp = tiny:main\n",
        "RECORD": "".join(f"{name},,\n" for name in ["tiny.py", *(f"probant-1.dist-info/{part}" for part in PARTS)]),
    }
    with zipfile.ZipFile(f"{folder}/probant-1-py3-none-any.whl", "w") as wheel:
        wheel.write("tiny.py")
        for name, text in about.items():
            wheel.writestr(f"probant-1.dist-info/{name}", text)
    return "probant-1-py3-none-any.whl"

PARTS = ["METADATA", "WHEEL", "entry_points.txt", "RECORD"]
"""


class Machine:
    """A home with an awkward name, a PATH of plain tools, and a clone of the tiny package."""

    def __init__(self, folder):
        self.home, self.tools, self.clone = folder / "a user's home", folder / "tools", folder / "the clone"
        self.bin, self.store = self.home / ".local/bin", self.home / ".local/share/probant-install"
        for made in (self.home, self.tools, self.clone / "apps/site"):
            made.mkdir(parents=True)
        for name in TOOLS:
            self.add(name, shutil.which(name))
        self.env = {"HOME": str(self.home), "PATH": str(self.tools), "UV_OFFLINE": "1", "PIP_NO_INDEX": "1"}
        self.env["PYTHONDONTWRITEBYTECODE"] = "1"
        (self.clone / "pyproject.toml").write_text(PYPROJECT)
        (self.clone / "backend.py").write_text(BACKEND)
        shutil.copy(INSTALLER, self.clone / "apps/site")
        self.sh("git init -q", cwd=self.clone)

    def add(self, name, program):
        (self.tools / name).symlink_to(program)

    def add_uv(self):
        """The program itself, since a version manager's shim needs the real home."""
        ask = ["uv", "run", "--no-project", "--python", sys.executable, "printenv", "UV"]
        self.add("uv", subprocess.check_output(ask, text=True).strip())

    def sh(self, script, cwd=None, **env):
        """Piped, as from curl."""
        env = self.env | {name: str(value) for name, value in env.items()}
        return subprocess.run(
            [self.tools / "sh"], input=script, cwd=cwd or self.home, env=env, capture_output=True, text=True
        )

    def commit(self, word, code="def main(): print({!r})"):
        (self.clone / "tiny.py").write_text(code.format(word))
        script = f"git add . && git -c user.name=t -c user.email=t@example.com commit -qm {word} && git tag {word}"
        self.sh(script, cwd=self.clone).check_returncode()

    def install(self, **env):
        done = self.sh(INSTALLER.read_text(), **env)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def refusal(self, **env):
        done = self.sh(INSTALLER.read_text(), **env)
        assert done.returncode == 1, done.stdout
        return done.stderr

    @property
    def installed(self):
        (word,) = {
            subprocess.check_output([self.bin / name], env=self.env, text=True) for name in ("probant", "probant-mcp")
        }
        return word.strip()


@pytest.fixture
def machine(tmp_path):
    machine = Machine(tmp_path)
    machine.commit("first")
    return machine


def test_with_uv_it_installs_updates_and_survives_a_bad_update(machine):
    machine.add_uv()
    machine.add("python3", sys.executable)
    url = machine.clone.as_uri()
    said = machine.install(PROBANT_SOURCE=url, SHELL="/bin/zsh")
    assert machine.installed == "first"
    assert list(machine.store.glob("current/**/tiny.*.pyc"))
    assert "with uv" in said
    assert "~/.zshrc" in said
    advice = next(line for line in said.splitlines() if "export PATH=" in line)
    assert machine.sh(f"{advice}\nprobant").stdout == "first\n"

    machine.commit("second")
    assert "PATH" not in machine.install(PROBANT_SOURCE=url, PATH=f"{machine.bin}:{machine.tools}")
    assert machine.installed == "second"

    machine.commit("broken", "import nothing_of_the_kind")
    before = sorted(machine.store.iterdir())
    assert "does not start" in machine.refusal(PROBANT_SOURCE=url)
    assert "you had is unchanged" in machine.refusal(PROBANT_SOURCE=url, PROBANT_REF="no-such-branch")
    assert (machine.installed, sorted(machine.store.iterdir())) == ("second", before)

    machine.install(PROBANT_SOURCE="../the clone", PROBANT_REF="first")
    assert machine.installed == "first"

    machine.commit("wheel")
    machine.sh("""python3 -c 'import backend; backend.build_wheel("..")'""", cwd=machine.clone).check_returncode()
    machine.install(PROBANT_SOURCE="../probant-1-py3-none-any.whl")
    assert machine.installed == "wheel"

    machine.commit("third")
    said = machine.sh("sh apps/site/install.sh", cwd=machine.clone).stdout
    assert machine.installed == "third"
    assert len(list(machine.store.glob("env.*"))) == 2

    machine.sh(said.partition("To uninstall:")[2]).check_returncode()
    assert [*machine.bin.iterdir(), *machine.store.parent.iterdir()] == []


@pytest.mark.slow
def test_without_uv_it_installs_a_ref_into_the_chosen_folder(machine):
    machine.add("python3.12", sys.executable)
    machine.commit("second")
    said = machine.install(PROBANT_SOURCE=machine.clone, PROBANT_REF="first", PROBANT_INSTALL_DIR="my tools")
    assert not machine.bin.exists()
    machine.bin = machine.home / "my tools"
    assert machine.installed == "first"
    assert "with pip" in said
    assert list(machine.store.glob("current/**/tiny.*.pyc"))


def test_it_says_why_it_cannot_install(machine):
    assert "names no source. Set PROBANT_SOURCE" in machine.refusal()
    assert "neither a wheel nor a copy of probant" in machine.refusal(PROBANT_SOURCE="probant")
    (machine.home / "a.whl").touch()
    assert "Unset PROBANT_REF" in machine.refusal(PROBANT_SOURCE="a.whl", PROBANT_REF="main")
    assert "3.11 or newer, and the PATH has no python3" in machine.refusal(PROBANT_SOURCE=machine.clone)

    (machine.tools / "python3").write_text('#!/bin/sh\n[ "$1" = --version ] && echo Python 3.9.2')
    (machine.tools / "python3").chmod(0o755)
    assert "3.11 or newer, and the PATH has Python 3.9.2" in machine.refusal(PROBANT_SOURCE=machine.clone)
    assert list(machine.store.iterdir()) == []

    (machine.bin / "probant-mcp").write_text("mine")
    assert "probant-mcp was not put there by this installer" in machine.refusal(PROBANT_SOURCE=machine.clone)
    assert (machine.bin / "probant-mcp").read_text() == "mine"


def test_a_download_that_is_cut_short_does_nothing(machine):
    script = INSTALLER.read_text().rstrip()
    for length in [*range(0, len(script), 150), *range(len(script) - 25, len(script))]:
        machine.sh(script[:length], PROBANT_SOURCE=machine.clone)
    assert list(machine.home.iterdir()) == []
