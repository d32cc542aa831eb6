"""A tiny project that a test writes and then runs: in a warm session, or with the real command."""

import asyncio
import os
import subprocess
import sys
import threading
from textwrap import dedent, indent

from probant_core.members import Engine, RunOptions

COMMAND = [sys.executable, "-m", "probant_cli"]


class WarmSession:
    """One session on a loop of its own, so that plain tests share a browser."""

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.session = Engine()
        return self

    def __exit__(self, *_):
        self.wait_for(self.session.__aexit__())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def wait_for(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result()


class Project:
    def __init__(self, root, warm):
        self.root = root
        self._warm = warm

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def plan(self, text):
        return self.write(".probant/plan.yaml", text)

    def run(self, **options):
        return self._warm.wait_for(self._warm.session.run(RunOptions.read({"cwd": self.root, **options})))

    def claim(self, steps, keys="", **options):
        """The result of one claim with these steps, in a plan with these other keys."""
        steps = indent(dedent(steps).strip(), "      ")
        self.plan(f"{dedent(keys).strip()}\nclaims:\n  - id: it\n    says: It works\n    steps:\n{steps}\n")
        self.last = self.run(**options)
        return self.last.manifest.checks[-1]

    def start(self, *arguments, env=None, **popen):
        return subprocess.Popen(
            [*COMMAND, *map(str, arguments)],
            cwd=self.root,
            env=os.environ | (env or {}),
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **popen},
            encoding="utf-8",
        )

    def cli(self, *arguments, env=None):
        with self.start(*arguments, env=env) as process:
            stdout, stderr = process.communicate()
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)
