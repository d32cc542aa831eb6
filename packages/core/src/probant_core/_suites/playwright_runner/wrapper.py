"""Writes the config that wraps the project's. It lies beside it, since a config's paths start at its own folder."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from probant_core._errors import UsageError
from probant_core._process import remove_on_death
from probant_core._suites.playwright_runner.project import Project

_SOURCE = """\
// probant is running this project's tests, and removes this file when it is done.
import {{ createRequire }} from "module";
{base}
const wrapping = process.env.PROBANT_SUITE_WRAPPING;
export default createRequire(wrapping)(wrapping).wrap(base);
"""


@contextmanager
def wrapper_config(project: Project) -> Iterator[Path]:
    """Creates the file for the length of the block, with the config's extension: only that loads in every package."""
    config = project.config
    base = f"import base from {json.dumps(f'./{config.name}')};" if config else "const base = {};"
    try:
        path = _create(project.home, config.suffix if config else ".mjs")
    except OSError as error:
        raise UsageError(
            f"probant puts a temporary config in {project.home}, and could not: {error.strerror}. "
            "Make that folder writable."
        ) from error
    unregister = remove_on_death(path)
    try:
        path.write_text(_SOURCE.format(base=base), encoding="utf-8")
        yield path
    finally:
        unregister()  # First, since another run may take the name as soon as it is free.
        with suppress(OSError):
            path.unlink()


def _create(folder: Path, suffix: str) -> Path:
    """Creates a file under the first free name. A random one would miss Playwright's compile cache on every run."""
    numbers = count(1)
    while True:
        path = folder / f".probant-{next(numbers)}.config{suffix}"
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
