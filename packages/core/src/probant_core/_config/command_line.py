"""How a run's command and its paths are said to the user."""

import shlex
from pathlib import Path

from probant_core._schema.options import RunOptions


def command_line(options: RunOptions) -> str:
    """The command that runs the same plan against the same app, from where this one was run."""
    words = ["probant", "verify" if options.verifies else "run"]
    if options.cwd.resolve() != Path.cwd().resolve():
        words += ["--cwd", shown(options.cwd)]
    if options.plan:
        words += ["--plan", shown(options.cwd / options.plan, options.cwd)]
    if options.url:
        words += ["--url", options.url]
    if options.checks:
        words += ["--checks", shown(options.cwd / options.checks, options.cwd)]
    for flag, value in (
        ("--against", options.against),
        ("--provider", options.provider),
        ("--model", options.model),
        ("--model-url", options.model_url),
    ):
        words += [flag, value] if value else []
    words += ["--compare"] * options.compare + ["--strict"] * options.strict
    words += ["--require-proof"] * options.require_proof
    words += [word for origin in options.allow_origins for word in ("--allow-origin", origin)]
    words += ["--repeat", str(options.repeat)] if options.repeat > 1 else []
    if options.suite_alone:
        words += ["--config", shown(options.cwd / options.config, options.cwd)] if options.config else ["--suite"]
        words += ["--grep", options.grep] if options.grep else []
        words += [word for project in options.projects for word in ("--project", project)]
    words += [word for name in options.headers for word in ("--header", f"{name}=***")]
    return shlex.join(words)


def shown(path: Path, start: Path | None = None) -> str:
    """A path as short as it can be said, from the working folder unless another is given."""
    path, start = path.resolve(), (start or Path.cwd()).resolve()
    return (path.relative_to(start) if path.is_relative_to(start) else path).as_posix()
