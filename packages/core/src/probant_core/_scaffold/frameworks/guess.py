"""Which apps a project has."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from probant_core._scaffold.frameworks import node, python
from probant_core._scaffold.frameworks.app import HOST, PORT, App, has, shell_path, subfolders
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
            install = app.install and enter + app.install
            apps.append(replace(app, is_below=True, start=enter + app.start, install=install))
    return apps or [*_static(root)]


def _apps_in(folder: Path) -> Iterator[App]:
    guessers = (_rails, python.django, node.nextjs, python.fastapi, python.flask, node.vite, node.server)
    return filter(None, (guess(folder) for guess in guessers))


def _projects_below(folder: Path, depth: int) -> Iterator[Path]:
    for child in subfolders(folder) if depth else ():
        if has(child, *PROJECT_FILES):
            yield child
        else:
            yield from _projects_below(child, depth - 1)


def _rails(folder: Path) -> App | None:
    if not (has(folder, "bin/rails") and has(folder, "config/application.rb")):
        return None
    # Rails refuses to start while the usual pid file names a live server, such as the developer's own.
    start = f"ruby bin/rails server --binding {HOST} --port {PORT} --pid tmp/pids/probant.pid"
    return App("Rails", start, start_timeout=120, install="bundle install")


def _static(root: Path) -> Iterator[App]:
    """Serving the pages of an app that we do not know as plain files would test something else than that app."""
    if node.is_built_or_served(root) or has(root, *_SERVER_FILES, *_OTHER_STACKS):
        return
    if name := next((name for name in _STATIC_FOLDERS if has(root / name, "index.html")), None):
        yield App("static files", f"{python.SYSTEM_PYTHON} -m http.server {PORT} --bind {HOST} --directory {name}")
