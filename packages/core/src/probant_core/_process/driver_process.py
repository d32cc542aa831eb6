"""A child that a library starts for itself, such as Playwright's driver, held as firmly as one of our own."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import psutil

from probant_core._process import system, watchdog
from probant_core._process.model_keys import KEY_NAMES
from probant_core._process.tree import Tree, end, left_suspended, new_marker

_TEMP_NAMES = ("TMPDIR", "TEMP", "TMP")
_expected: ContextVar["DriverProcess | None"] = ContextVar("expected", default=None)


class DriverProcess:
    """It gets no model keys, none of our terminal's signals, and a temporary folder that goes when it does."""

    def __init__(self, variables: Mapping[str, str]) -> None:
        """`variables` are added to its environment. Raises OSError if there is no room for its folder."""
        self.folder = Path(tempfile.mkdtemp(prefix="probant-"))
        self._keep_folder = watchdog.remove_on_death(self.folder)
        self._variables = variables
        self._trees = [Tree(new_marker())]
        self._ended = False

    @contextmanager
    def expected(self) -> Iterator[None]:
        """The guest is the subprocess of a task that is made within this block."""
        _intercept_spawns(asyncio.get_running_loop())
        token = _expected.set(self)
        try:
            yield
        finally:
            _expected.reset(token)

    def adopt_children(self) -> None:
        """Those that it has by now are ended too, even if it dies first and they have wiped their environment."""
        first = self._trees[0]
        with suppress(psutil.Error):
            for child in psutil.Process(first.pid).children() if first.pid else ():
                self._trees.append(tree := Tree(new_marker(), child.pid, bystanders=first.bystanders))
                watchdog.end_on_death(tree)

    def suspended(self) -> bool:
        """Whether it or a descendant is stopped, as by SIGSTOP."""
        return bool(self._trees[0].suspended())

    async def left_suspended(self) -> None:
        """Returns once that has lasted for some seconds."""
        await left_suspended(self._trees[0])

    def last_words(self) -> str:
        """What it has written to stderr."""
        with suppress(OSError), (self.folder / "stderr").open(encoding="utf-8", errors="replace") as file:
            return file.read(10_000)
        return ""

    async def end(self) -> None:
        """Kills all that is left of it."""
        self._ended = True
        await asyncio.to_thread(self._clear_away)

    def _clear_away(self) -> None:
        end(self._trees, grace=0)
        for tree in self._trees:
            watchdog.forget(tree)
        shutil.rmtree(self.folder, ignore_errors=True)
        if not self.folder.exists():
            self._keep_folder()

    async def _spawn(self, spawn: Any, *arguments: Any, **options: Any) -> Any:
        if self._ended:
            raise ProcessLookupError("it was stopped before it had started")
        tree, given = self._trees[0], options.get("env") or os.environ
        ours = {**self._variables, **dict.fromkeys(_TEMP_NAMES, str(self.folder)), tree.marker: "1"}
        env = {name: given[name] for name in given if name not in KEY_NAMES} | ours
        watchdog.end_on_death(tree)
        with (self.folder / "stderr").open("wb") as stderr:
            # Playwright's own log, which DEBUG turns on, goes to stderr.
            quiet = {} if "pw:" in env.get("DEBUG", "") else {"stderr": stderr}
            transport, protocol = await spawn(*arguments, **options | system.OWN_GROUP | quiet | {"env": env})
        tree.pid = transport.get_pid()
        watchdog.end_on_death(tree)
        return transport, protocol


def _intercept_spawns(loop: asyncio.AbstractEventLoop) -> None:
    """The library takes no options for its child. Changing our environment instead would reach other tasks' too."""
    if "subprocess_exec" in vars(loop):
        return
    spawn = loop.subprocess_exec

    async def subprocess_exec(*arguments: Any, **options: Any) -> Any:
        guest = _expected.get()
        return await (guest._spawn(spawn, *arguments, **options) if guest else spawn(*arguments, **options))

    vars(loop)["subprocess_exec"] = subprocess_exec
