"""Finds a project's Playwright configs and pytest-playwright tests, without running anything."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

_SUFFIXES = (".ts", ".js", ".mts", ".mjs", ".cts", ".cjs")
"""In Playwright's order of preference."""
_DECLARATIONS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "*requirements*", "requirements/*")
_DECLARED = re.compile(rb"pytest[-_]playwright", re.IGNORECASE)
_TEST_FILE = re.compile(r"(?:test_.*|.*_test|conftest)\.py")
_USED = re.compile(rb"^(?:from|import) playwright\b|\bdef test\w*\([^)]{0,400}\bpage\b", re.MULTILINE)
_MAX_FOLDERS = 2000


def config_in(folder: Path) -> Path | None:
    """The config that Playwright would take in this folder."""
    return next(filter(os.path.isfile, (folder / f"playwright.config{suffix}" for suffix in _SUFFIXES)), None)


def configs_below(folder: Path, depth: int = 2) -> list[Path]:
    """The folder's own config, or else those of its subfolders, such as `e2e/` or `apps/web/`."""
    if config := config_in(folder):
        return [config]
    if depth == 0:
        return []
    _, names, _ = next(os.walk(folder), (folder, [], []))
    return [config for name in sorted(filter(_is_own, names)) for config in configs_below(folder / name, depth - 1)]


def uses_pytest(folder: Path) -> bool:
    """Whether the folder declares pytest-playwright, or has a Python test that uses Playwright."""
    if any(_contains(path, _DECLARED) for pattern in _DECLARATIONS for path in folder.glob(pattern)):
        return True
    return any(_contains(path, _USED) for path in _test_files(folder))


def _is_own(folder_name: str) -> bool:
    return folder_name != "node_modules" and not folder_name.startswith(".")


def _test_files(folder: Path) -> Iterator[Path]:
    for parent, folders, files in islice(os.walk(folder), _MAX_FOLDERS):
        folders[:] = [] if "pyvenv.cfg" in files else filter(_is_own, folders)
        yield from (Path(parent, name) for name in files if _TEST_FILE.fullmatch(name))


def _contains(path: Path, pattern: re.Pattern[bytes]) -> bool:
    with suppress(OSError):
        return path.is_file() and bool(pattern.search(path.read_bytes()))
    return False
