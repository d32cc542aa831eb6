import asyncio
import socket
import threading

import pytest

from probant_core import CheckFinished, ChecksFound, CheckStarted, list_runs, read_run
from probant_core.members import Engine, RunOptions
from support.site import data


def statuses(run):
    return {check.id: check.blocker.cause if check.blocker else check.status for check in run.manifest.checks}


def test_a_failed_setup_is_a_check_and_blocks_only_what_rests_on_it(project, site):
    project.plan("""
        setup: [http: /invalid]
        claims:
          - { id: signed-in, says: A, steps: [http: /] }
          - { id: visitor, says: B, fresh: true, steps: [http: /] }
    """)
    run = project.run(url=site.url)
    assert statuses(run) == {"_setup": "failed", "signed-in": "setup_failed", "visitor": "passed"}
    assert run.exit_code == 1
    assert "--only signed-in\n" in run.render()


def test_a_failed_sign_in_blocks_only_that_users_claims(project, site):
    project.plan("""
        users: { admin: [http: /invalid], guest: [http: /ok], unused: [http: /broken] }
        claims:
          - { id: a, says: A, steps: [as: admin, http: /] }
          - { id: g, says: B, steps: [as: guest, http: /] }
    """)
    assert statuses(project.run(url=site.url)) == {"_user-admin": "failed", "a": "setup_failed", "g": "passed"}
    assert not site.seen("/broken")


def test_claims_run_at_once_and_keep_their_order(project, site):
    meeting = threading.Barrier(3, timeout=20)
    site["/meet"] = lambda _: data(meeting.wait())
    claims = "".join(f"  - {{ id: c{n}, says: Meets, timeout: 30, steps: [http: /meet] }}\n" for n in range(3))
    project.plan(f"parallel: 3\nclaims:\n{claims}")
    assert list(statuses(project.run(url=site.url)).items()) == [(f"c{n}", "passed") for n in range(3)]


def test_a_dead_app_blocks_what_needs_it_and_commands_still_run(project):
    project.plan("""
        claims:
          - { id: page, says: A, steps: [goto: /, expect_text: Home] }
          - { id: tool, says: B, steps: [cmd: echo fine] }
          - { id: later, says: C }
    """)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        run = project.run(url=f"http://127.0.0.1:{closed.getsockname()[1]}")
    assert statuses(run) == {"page": "unreachable", "tool": "passed", "later": "not_tested"}
    assert run.exit_code == 2


async def test_with_no_browser_the_other_claims_still_run(project, site, monkeypatch):
    monkeypatch.setenv("PROBANT_BROWSER", "no-such-browser")
    project.plan("""
        claims:
          - { id: page, says: A, steps: [goto: /, expect_text: Home] }
          - { id: api, says: B, steps: [http: /ok] }
    """)
    async with Engine() as session:
        run = await session.run(RunOptions(cwd=project.root, url=site.url))
    assert statuses(run) == {"page": "no_browser", "api": "passed"}
    assert "PROBANT_BROWSER" in run.render()


SLOW = """
    claims:
      - { id: done, says: A, steps: [cmd: echo done] }
      - { id: slow, says: B, steps: [cmd: sleep 100] }
      - { id: never, says: C, steps: [cmd: echo never] }
"""


def test_the_time_limit_keeps_what_finished(project):
    project.plan(SLOW)
    assert statuses(project.run(timeout=3)) == {"done": "passed", "slow": "timeout", "never": "timeout"}


async def test_a_cancelled_task_still_writes_its_report(project):
    project.plan(SLOW)
    events = []

    def on_progress(event):
        events.append(event)
        if event == CheckStarted("slow"):
            task.cancel()

    task = asyncio.create_task(Engine().run(RunOptions(cwd=project.root), on_progress=on_progress))
    with pytest.raises(asyncio.CancelledError):
        await task
    (folder,) = list_runs(cwd=project.root)
    assert statuses(read_run(folder)) == {"done": "passed", "slow": "cancelled", "never": "cancelled"}
    assert [type(event) for event in events] == [ChecksFound, *[CheckStarted, CheckFinished] * 2]


async def test_a_listener_that_throws_does_not_cost_the_run(project):
    project.plan("claims: [{ id: a, says: A, steps: [cmd: echo fine] }]")
    run = await Engine().run(RunOptions(cwd=project.root), on_progress=lambda _: 1 / 0)
    assert run.exit_code == 0
