"""Finds the apps in a project and its subfolders."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from probant_core._scaffold.frameworks import node, python
from probant_core._scaffold.frameworks.common import HOST, PORT, App, has_file, shell_path, subfolders
from probant_core._scaffold.frameworks.entry import PROJECT_FILES

_STATIC_FOLDERS = (".", "public", "site", "www", "docs")
_SERVER_FILES = (*(f"{name}.{kind}" for name in ("app", "main", "server") for kind in ("py", "js", "ts")), "go.mod")
_OTHER_STACKS = ("Cargo.toml", "composer.json", "Gemfile", "index.php", "mix.exs", "pom.xml", "_config.yml")


def find_apps(root: Path) -> list[App]:
    """The folder's own apps, likeliest first, and then those of projects up to two levels below it."""
    apps = [*_apps_in(root)]
    for folder in _projects_below(root, depth=2):
        enter = f"cd {shell_path(folder, root)} && "
        for app in _apps_in(folder):
            install = enter + app.install if app.install else None
            apps.append(replace(app, in_subfolder=True, start=enter + app.start, install=install))
    return apps or [*_static(root)]


def _apps_in(folder: Path) -> Iterator[App]:
    guessers = (_rails, python.django, node.nextjs, python.fastapi, python.flask, node.vite, node.server)
    return filter(None, (guess(folder) for guess in guessers))


def _projects_below(folder: Path, depth: int) -> Iterator[Path]:
    for child in subfolders(folder):
        if has_file(child, *PROJECT_FILES):
            yield child
        elif depth > 1:
            yield from _projects_below(child, depth - 1)


def _rails(folder: Path) -> App | None:
    if not (has_file(folder, "bin/rails") and has_file(folder, "config/application.rb")):
        return None
    # Rails refuses to start while the usual pid file names a live server, such as the developer's own.
    start = f"ruby bin/rails server --binding {HOST} --port {PORT} --pid tmp/pids/probant.pid"
    return App("Rails", start, start_timeout=120, install="bundle install")


def _static(root: Path) -> Iterator[App]:
    """A static site, unless the files suggest an unknown app: serving its pages as they are would not test it."""
    if node.is_built_or_served(root) or has_file(root, *_SERVER_FILES, *_OTHER_STACKS):
        return
    if name := next((name for name in _STATIC_FOLDERS if has_file(root / name, "index.html")), None):
        yield App("static files", f"{python.SYSTEM_PYTHON} -m http.server {PORT} --bind {HOST} --directory {name}")
