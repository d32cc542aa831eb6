"""The start of a run, in which the browser is launched before most of the engine is imported."""

import asyncio
import subprocess
import sys

import pytest

from probant_core import read_run
from probant_core.members import Engine, RunOptions


def test_the_slow_imports_wait_until_the_browser_is_launching():
    code = "import sys, probant_core._run.engine; print({'playwright', 'httpx', 'jinja2', 'PIL'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").strip() == "set()"


async def test_a_run_that_is_cancelled_as_the_browser_launches_writes_its_folder(project, site):
    project.plan("claims: [{ id: home, says: It opens, steps: [goto: /, expect_text: Home] }]")
    async with Engine() as engine:
        with pytest.raises(TimeoutError):
            async with asyncio.timeout(0):
                await engine.run(RunOptions(cwd=project.root, url=site.url))
    (check,) = read_run(cwd=project.root).manifest.checks
    assert check.blocker.cause == "cancelled"
