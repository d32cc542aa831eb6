"""Finds where a Python project makes its app object, by parsing its source."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from probant_core._scaffold.frameworks.common import has_file, read_text, subfolders

PROJECT_FILES = ("pyproject.toml", "requirements.txt", "Pipfile", "setup.py", "manage.py", "package.json", "Gemfile")

_DEPTH = 3
_MAX_FILES = 1000
_USUAL_MODULES = ("wsgi", "asgi", "main", "app", "server", "run", "__init__")
_USUAL_NAMES = ("app", "application", "create_app", "make_app")


@dataclass(frozen=True)
class EntryPoint:
    """A variable that holds the app, or a function that makes it with no arguments."""

    file: Path
    name: str
    is_factory: bool

    def module(self, project: Path) -> tuple[Path, str]:
        """The folder that imports start at, and the module's dotted name from there."""
        home = self.file.parent
        # A package needs no __init__.py, and then only its imports show that it is one.
        if re.search(rf"^from (?:\.|{re.escape(home.name)}\.)", read_text(self.file), re.MULTILINE) and home != project:
            home = home.parent
        while home != project and has_file(home, "__init__.py"):
            home = home.parent
        if home == self.file.parent and self.file.stem == "__init__":
            home = home.parent
        parts = self.file.relative_to(home).with_suffix("").parts
        return home, ".".join(part for part in parts if part != "__init__")


def find_entry_point(project: Path, app_class: str) -> EntryPoint | None:
    """The likeliest place where the project makes an instance of this class."""
    sources = {file: read_text(file) for file in islice(_python_files(project), _MAX_FILES)}
    entries = list(_entries(sources, {app_class}))
    # `app = create_app(settings)` beats the factory itself, since it shows which arguments the project passes.
    factories = {
        function.name for _, node in _statements(sources, {app_class}) if (function := _factory(node, {app_class}))
    }
    entries += _entries(sources, factories)
    return min(entries, key=_rank, default=None)


def _rank(entry: EntryPoint) -> tuple[object, ...]:
    module = entry.file.stem
    usual = _USUAL_MODULES.index(module) if module in _USUAL_MODULES else len(_USUAL_MODULES)
    return entry.name not in _USUAL_NAMES, entry.is_factory, len(entry.file.parts), usual


def _entries(sources: dict[Path, str], constructors: set[str]) -> Iterator[EntryPoint]:
    for file, node in _statements(sources, constructors):
        if isinstance(node, ast.Assign | ast.AnnAssign) and _calls(node.value, constructors):
            target = node.targets[0] if isinstance(node, ast.Assign) else node.target
            if isinstance(target, ast.Name):
                yield EntryPoint(file, target.id, is_factory=False)
        elif (function := _factory(node, constructors)) and not _needs_arguments(function.args):
            yield EntryPoint(file, function.name, is_factory=True)


def _factory(node: ast.stmt, constructors: set[str]) -> ast.FunctionDef | None:
    if not isinstance(node, ast.FunctionDef):
        return None
    inside = list(ast.walk(node))
    returns = any(isinstance(each, ast.Return) and each.value for each in inside)
    return node if returns and any(_calls(each, constructors) for each in inside) else None


def _needs_arguments(arguments: ast.arguments) -> bool:
    return len(arguments.posonlyargs) + len(arguments.args) > len(arguments.defaults) or None in arguments.kw_defaults


def _calls(node: ast.AST | None, names: set[str]) -> bool:
    return isinstance(node, ast.Call) and getattr(node.func, "id", getattr(node.func, "attr", None)) in names


def _statements(sources: dict[Path, str], names: set[str]) -> Iterator[tuple[Path, ast.stmt]]:
    """The top-level statements of the files that call any of these names."""
    for file, source in sources.items():
        if any(f"{name}(" in source for name in names):
            yield from ((file, node) for node in _parse(source))


def _parse(source: str) -> list[ast.stmt]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError):
        return []


def _python_files(project: Path) -> Iterator[Path]:
    """The project's modules, nearest first, without tests and any folder that is a project of its own."""
    folders = [project]
    for _ in range(_DEPTH + 1):
        for folder in folders:
            modules = (file for file in sorted(folder.glob("*.py")) if file.stem.isidentifier())
            yield from (file for file in modules if not re.fullmatch(r"tests?|test_.*|.*_test|conftest", file.stem))
        folders = [child for folder in folders for child in subfolders(folder) if not has_file(child, *PROJECT_FILES)]
