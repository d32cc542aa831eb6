"""Progress on stderr: live on a terminal, and plain lines anywhere else."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from probant_cli import signals
from probant_cli.output import print_err
from probant_core import CheckFinished, ChecksFound, CheckStarted, Notice, Progress
from probant_core.members import plain

_COLOURS = {"passed": "green", "failed": "red", "blocked": "yellow", "not_tested": "dim"}
_SHOW_CURSOR = b"\x1b[?25h\n"


@contextmanager
def show_progress() -> Iterator[Callable[[Progress], None]]:
    """Shows progress while the context lasts, and yields the listener to give the run."""
    if sys.stderr is not None and sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        with _live() as show:
            yield show
    else:
        yield _print_line


def _line(event: CheckFinished) -> tuple[str, str]:
    return f"{event.status.replace('_', ' '):7} ", f"{event.id} ({event.duration_ms / 1000:.1f} s)"


def _print_line(event: Progress) -> None:
    if isinstance(event, Notice):
        print_err(event.text)
    elif isinstance(event, CheckFinished):
        print_err("".join(_line(event)))


@contextmanager
def _live() -> Iterator[Callable[[Progress], None]]:
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    columns = (
        progress.SpinnerColumn(),
        progress.BarColumn(bar_width=20),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    running: dict[str, None] = {}
    total = 0
    bar = progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bar.add_task("", total=None)

    def show(event: Progress) -> None:
        nonlocal total
        if isinstance(event, ChecksFound):
            total += event.count
        elif isinstance(event, CheckStarted):
            running[event.id] = None
        elif isinstance(event, CheckFinished):
            running.pop(event.id, None)
            status, rest = _line(event)
            bar.console.print(Text.assemble((status, _COLOURS[event.status]), plain(rest)))
            bar.advance(task)
        doing = event.text if isinstance(event, Notice) else ", ".join(running)
        bar.update(task, total=total, description=plain(doing))

    def show_cursor() -> None:
        os.write(2, _SHOW_CURSOR)

    signals.stop.before_quitting = show_cursor
    bar.start()
    try:
        yield show
    finally:
        with suppress(OSError):  # Its window has been closed.
            bar.stop()
