"""Detects pytest-playwright tests in a project, and finds the Python that runs them."""

import json
import os
import re
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from probant_core._errors import UsageError
from probant_core._git import folders_up_to_root
from probant_core._process import capture
from probant_core._process.playwright_files import playwright_downloads

_DECLARATIONS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "*requirements*", "requirements/*")
_DECLARED = re.compile(rb"pytest[-_]playwright", re.IGNORECASE)
_TEST_FILE = re.compile(r"(?:test_.*|.*_test|conftest)\.py")
_USED = re.compile(rb"^(?:from|import) playwright\b|\bdef test\w*\([^)]{0,400}\bpage\b", re.MULTILINE)
_MAX_FOLDERS = 2000
_PROBE_TIMEOUT = 60
# Imports none of them, so it takes no longer than Python does to start.
_PROBE = """
import json
from importlib.metadata import version
from importlib.util import find_spec
versions = {name: version(name) for name in ("pytest", "pytest-playwright")}
print(json.dumps([versions, find_spec("playwright").origin]))
"""


@dataclass(frozen=True)
class Python:
    """An interpreter that has pytest-playwright."""

    program: Path
    versions: dict[str, str]
    playwright: Path
    """The Node package inside its `playwright`."""

    def has_ffmpeg(self, environment: Mapping[str, str]) -> bool:
        """Whether Playwright has its own build of ffmpeg. Without it, recording video fails the test."""
        chosen = environment.get("PLAYWRIGHT_BROWSERS_PATH")
        downloads = self.playwright / ".local-browsers" if chosen == "0" else Path(chosen or playwright_downloads())
        with suppress(OSError):
            for build in json.loads((self.playwright / "browsers.json").read_bytes())["browsers"]:
                if build["name"] == "ffmpeg":
                    revisions = [build["revision"], *build.get("revisionOverrides", {}).values()]
                    return any(any(downloads.glob(f"ffmpeg*-{revision}/ffmpeg-*")) for revision in revisions)
        return False


def uses_pytest(folder: Path) -> bool:
    """Whether the folder declares pytest-playwright, or has a Python test that uses Playwright."""
    declarations = (path for pattern in _DECLARATIONS for path in folder.glob(pattern))
    return any(_contains(path, _DECLARED) for path in declarations) or any(
        _contains(path, _USED) for path in _test_files(folder)
    )


async def find_python(folder: Path, environment: Mapping[str, str]) -> Python:
    """Finds a Python with pytest-playwright: in the project's virtual environments, the active one, or on the PATH."""
    tried = list(dict.fromkeys(_interpreters(folder, environment)))
    for program in tried:
        with suppress(OSError, ValueError, IndexError):
            found = await capture(
                [str(program), "-B", "-c", _PROBE], cwd=folder, env=environment, timeout=_PROBE_TIMEOUT
            )
            versions, origin = json.loads(found.stdout.splitlines()[-1])
            return Python(program, versions, Path(origin).parent / "driver" / "package")
    where = f"is not installed for {' or '.join(map(str, tried))}" if tried else "needs a Python, and none was found"
    raise UsageError(
        f"pytest-playwright {where}. "
        "Run `pip install pytest-playwright` in the project's virtual environment, or activate one that has it."
    )


def _interpreters(folder: Path, environment: Mapping[str, str]) -> Iterator[Path]:
    environments = [above / name for above in folders_up_to_root(folder) for name in (".venv", "venv")]
    if active := environment.get("VIRTUAL_ENV"):
        environments.append(Path(active))
    program = "Scripts/python.exe" if sys.platform == "win32" else "bin/python"
    yield from (root / program for root in environments if (root / program).is_file())
    for name in ("python", "python3"):
        if found := shutil.which(name, path=environment.get("PATH")):
            yield Path(found).absolute()


def _test_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in islice(os.walk(folder), _MAX_FOLDERS):
        if "pyvenv.cfg" in files:
            folders.clear()
        folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
        yield from (Path(parent, name) for name in files if _TEST_FILE.fullmatch(name))


def _contains(path: Path, pattern: re.Pattern[bytes]) -> bool:
    try:
        return path.is_file() and bool(pattern.search(path.read_bytes()))
    except OSError:
        return False
