"""The command that repeats a run, and paths as they are shown to the user."""

import shlex
from dataclasses import replace
from pathlib import Path

from probant_core._schema.options import OPTIONS, RunOptions


def command_line(options: RunOptions) -> str:
    """The command that runs the same plan against the same app, from where this one was run."""
    words = ["probant", "verify" if options.verifies else "run"]
    if options.cwd.resolve() != Path.cwd().resolve():
        words += ["--cwd", shown(options.cwd)]
    # An option that is not repeated, such as --no-video, may be what selected the suite.
    options = replace(options, suite=options.suite_alone and not options.config)
    for name, option in OPTIONS.items():
        value = getattr(options, name)
        if not (option.rerun and value and value != option.default):
            continue
        match value:
            case bool():
                words.append(option.flag)
            case Path():
                words += [option.flag, shown(options.cwd / value, options.cwd)]
            case tuple():
                words += [word for item in value for word in (option.flag, item)]
            case dict():  # A header's value is a secret.
                words += [word for key in value for word in (option.flag, f"{key}=***")]
            case _:
                words += [option.flag, str(value)]
    return shlex.join(words)


def shown(path: Path, start: Path | None = None) -> str:
    """A path as short as it can be said, from the working folder unless another is given."""
    path, start = path.resolve(), (start or Path.cwd()).resolve()
    return (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()
