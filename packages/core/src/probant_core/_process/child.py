"""Starts a child process, delivers its output, and makes sure that it ends."""

import asyncio
import os
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from probant_core._process import system, watchdog
from probant_core._process.model_keys import environment_without_keys
from probant_core._process.pipe import OutputPipe
from probant_core._process.tree import GRACE, Tree, new_marker, terminate, wait_until_suspended

Output = Path | Callable[[bytes], None] | None

CAPTURE_LIMIT = 32 << 20


class Child:
    """A process from `start`. End each with `stop`, even one that has exited: its descendants may not have."""

    def __init__(self, process: "subprocess.Popen[bytes]", tree: Tree, pipes: Sequence[OutputPipe]) -> None:
        self.pid = process.pid
        self._process = process
        self._tree = tree
        self._pipes = pipes
        self._owned = True
        self._returncode: int | None = None
        self._exit = _in_thread(process.wait, then=self._on_exit)
        self._stopping: asyncio.Future[None] | None = None

    @property
    def returncode(self) -> int | None:
        """None until it has exited and its output is delivered. Negative for the signal that ended it."""
        return self._returncode

    async def wait(self) -> int:
        """Waits for the process itself and for all that it wrote, but not for descendants that share its pipe."""
        await asyncio.shield(self._exit)
        return self._process.returncode

    async def wait_until_suspended(self) -> None:
        """Returns if it or a descendant stays stopped for some seconds, as by SIGSTOP."""
        await wait_until_suspended(self._tree)

    def flush(self) -> None:
        """Delivers to the callback, now, all that has been written so far."""
        for pipe in self._pipes:
            pipe.flush()

    def interrupt(self) -> None:
        """Sends the process one SIGINT, or on Windows a CTRL_BREAK."""
        if self._process.returncode is None:
            with suppress(OSError):
                system.interrupt(self.pid)

    async def stop(self, grace: float = GRACE) -> None:
        """Ends it and all its descendants: SIGTERM, then after `grace` seconds SIGKILL.

        A cancellation takes effect only when that is done. After `release`, this only stops the callback.
        """
        if self._stopping is None:
            if not self._owned:
                self._disown()
                return
            self._stopping = _in_thread(lambda: self._terminate(grace), then=self._disown)
        cancelled: asyncio.CancelledError | None = None
        while not self._stopping.done():
            try:
                await asyncio.shield(self._stopping)
            except asyncio.CancelledError as error:
                cancelled = error
        if cancelled:
            raise cancelled

    def release(self) -> None:
        """Lets it and its descendants outlive us. Their output still arrives until `stop`, and is then thrown away."""
        self._owned = False
        watchdog.forget(self._tree)
        for pipe in self._pipes:
            pipe.drain_after_close()

    def _terminate(self, grace: float) -> None:
        terminate([self._tree], grace)
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)

    def _on_exit(self) -> None:
        self._tree.exited = True
        if self._owned:
            watchdog.end_on_death(self._tree)
        self._returncode = self._process.returncode
        self.flush()

    def _disown(self) -> None:
        self._owned = False
        self._returncode = self._process.returncode
        watchdog.forget(self._tree)
        try:
            self.flush()
        finally:
            for pipe in self._pipes:
                pipe.close()


async def start(
    command: str | Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str] | None = None,
    stdin: bytes | None = None,
    output: Output = None,
) -> Child:
    """Starts a command in a session of its own. Text is run by `sh -c`, and `env` is the whole environment.

    Its stdout and stderr go, in order, to the end of a file, to a callback or nowhere.
    Raises OSError if the program or the folder is missing, and BlockedError if `sh` is.
    """
    argv = [system.shell(), "-c", command] if isinstance(command, str) else command
    return _spawn(argv, cwd, env, stdin, output)


@dataclass(frozen=True)
class Captured:
    """How a helper command ended. Each stream holds at most its first `CAPTURE_LIMIT` bytes."""

    returncode: int
    stdout: bytes
    stderr: bytes


async def capture(argv: Sequence[str], *, cwd: Path, env: Mapping[str, str] | None = None, timeout: float) -> Captured:
    """Runs a short helper command. Raises OSError if it cannot start, and TimeoutError if it takes too long."""
    stdout, stderr = bytearray(), bytearray()

    def append_to(kept: bytearray) -> Callable[[bytes], None]:
        return lambda chunk: kept.extend(chunk[: CAPTURE_LIMIT - len(kept)])

    child = _spawn(argv, cwd, env, None, append_to(stdout), append_to(stderr))
    try:
        async with asyncio.timeout(timeout):
            returncode = await child.wait()
    except BaseException:
        await child.stop(grace=0.5)
        raise
    # A daemon that a helper leaves on purpose, such as git's file watcher, is the user's.
    child._disown()
    return Captured(returncode, bytes(stdout), bytes(stderr))


def _spawn(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str] | None,
    stdin: bytes | None,
    stdout: Output,
    stderr: Output = None,
) -> Child:
    tree = Tree(new_marker())
    environment = {**(environment_without_keys() if env is None else env), tree.marker: "1"}
    pipes: list[OutputPipe] = []
    with ExitStack() as child_ends, ExitStack() as on_failure:

        def connect(output: Output) -> int:
            if output is None:
                return subprocess.DEVNULL
            if isinstance(output, Path):
                return child_ends.enter_context(output.open("ab")).fileno()
            pipe = OutputPipe(output)
            pipes.append(pipe)
            on_failure.callback(pipe.close)
            child_ends.callback(os.close, pipe.writer)
            return pipe.writer

        watchdog.end_on_death(tree)
        on_failure.callback(watchdog.forget, tree)
        process = subprocess.Popen(
            [system.program(argv[0], environment.get("PATH")), *argv[1:]],
            cwd=cwd,
            env=environment,
            stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE,
            stdout=connect(stdout),
            stderr=subprocess.STDOUT if stderr is None else connect(stderr),
            text=False,
            **system.OWN_GROUP,
        )
        on_failure.pop_all()
    tree.pid = process.pid
    watchdog.end_on_death(tree)
    if stdin is not None:
        threading.Thread(target=_write_stdin, args=(process.stdin, stdin), daemon=True).start()
    return Child(process, tree, pipes)


def _write_stdin(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:  # A command is free not to read its input.
        pipe.write(data)


def _in_thread(work: Callable[[], object], *, then: Callable[[], None]) -> asyncio.Future[None]:
    """Runs `work` in a thread of its own, then `then` on the loop.

    The loop's executor would not do: it has few threads, and the interpreter waits for them at exit.
    """
    loop = asyncio.get_running_loop()
    done: asyncio.Future[None] = loop.create_future()

    def finish() -> None:
        done.set_result(None)
        then()

    def run() -> None:
        try:
            work()
        finally:
            with suppress(RuntimeError):  # The loop has closed.
                loop.call_soon_threadsafe(finish)

    threading.Thread(target=run, daemon=True).start()
    return done
