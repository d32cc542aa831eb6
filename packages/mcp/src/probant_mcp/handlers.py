"""What each tool does. Every verdict, and nearly every word, is core's."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import probant_core
from probant_core import UsageError, ports
from probant_mcp import arguments, replies
from probant_mcp.bench import Bench
from probant_mcp.replies import Part

_HOW_TO_ACT = (
    "The check is open. Send calls to act, several at once where you can, such as "
    '[{"tool":"click","role":"button","name":"Add"},{"tool":"assert","kind":"visible","text":"Saved"}]. The calls:'
)


@dataclass(frozen=True)
class Call:
    """Where a call works, and whom it tells of its progress."""

    bench: Bench
    tell: Callable[[probant_core.Progress], None]


async def get_guide(_call: Call, _given: arguments.Arguments) -> list[Part]:
    """The guide."""
    return [ports.guide()]


async def check_plan(call: Call, given: arguments.CheckPlan) -> list[Part]:
    """A plan's mistakes are the answer here, not an error."""
    root = call.bench.root
    cwd = root.project(given.cwd, given.plan_path)
    review = await ports.check_plan(cwd, given.plan_path, given.base)
    return [root.shorten(review.report())]


async def run(call: Call, given: arguments.Running, **fixed: Any) -> list[Part]:
    """Makes a run. `fixed` are the options that set one run tool apart from another."""
    bench = call.bench

    async def job(session: ports.Engine) -> list[Part]:
        options = given.options(bench.root, **fixed)
        notes = await _make_way(bench)
        done = bench.note(await session.run(options, on_progress=call.tell))
        return [*notes, _short_report(bench, done, type(given)), *await _contact_sheet(bench, done)]

    return await bench.in_turn(job)


async def get_report(call: Call, given: arguments.GetReport) -> list[Part]:
    """The short report, or one check in full."""
    saved = call.bench.root.run(given.cwd or call.bench.last_project, given.run)
    if given.claim_id:
        return [ports.check_report(saved, given.claim_id)]
    return [saved.render(), *await _contact_sheet(call.bench, saved)]


async def get_frames(call: Call, given: arguments.GetFrames) -> list[Part]:
    """Each frame after its caption."""
    saved = call.bench.root.run(given.cwd or call.bench.last_project, given.run)
    parts: list[Part] = []
    for caption, file in ports.check_frames(saved, given.claim_id, tuple(given.steps))[: arguments.MOST_FRAMES]:
        picture = await asyncio.to_thread(replies.image, file)
        parts += [caption, picture] if picture else [f"{caption} (the file is missing or damaged)"]
    return parts or ["That check has no frame. If it ran and passed, run it again with keep_evidence."]


async def open_check(call: Call, given: arguments.OpenCheck) -> list[Part]:
    """The guide to the calls, the task and the start page; or the report, if it was blocked at once."""
    bench = call.bench

    async def job(session: ports.Engine) -> list[Part]:
        options = given.options(bench.root)
        notes = await _make_way(bench)
        bench.check = check = session.open_check(
            options,
            check_id=given.id,
            intent=given.intent,
            pass_condition=given.pass_condition,
            path=given.path,
            observe_only=given.observe_only,
        )
        if (briefing := await check.briefing()) is None:
            return [*notes, await _verdict(bench)]
        head = "\n".join([*notes, _HOW_TO_ACT, check.guide, ""])
        return [f"{head}\n{replies.fit([briefing], replies.LIMIT - replies.size(head) - 1)}"]

    return await bench.in_turn(job)


async def act(call: Call, given: arguments.Act) -> list[Part]:
    """Stops at a call that does not work, since those after it were written for another page."""
    bench = call.bench
    if not all(isinstance(each.get("tool"), str) for each in given.calls):
        raise UsageError(
            'Nothing was run. Each call names its tool beside its arguments: {"tool":"press","key":"Tab"}.'
        )

    async def job(_session: ports.Engine) -> list[Part]:
        if (check := bench.check) is None:
            raise UsageError("No check is open. Call open_check first; get_report shows one that has ended.")
        answers: list[str] = []
        for number, each in enumerate(given.calls, 1):
            fields = {name: value for name, value in each.items() if name != "tool"}
            if check.over or (reply := await check.call(each["tool"], fields)) is None:
                break
            answers.append(f"{number}. {reply.text}")
            if reply.is_error:
                break
        end = [f"Not run: the calls from {len(answers) + 1} on."] if len(answers) < len(given.calls) else []
        end += ["", await _verdict(bench)] if check.over else []
        room = replies.LIMIT - replies.size("\n".join(["", *end]))
        return ["\n".join([replies.fit(answers, room), *end]).strip()]

    return await bench.in_turn(job)


async def _make_way(bench: Bench) -> list[str]:
    """An open check holds the app, and its caller has moved on."""
    ended = await bench.end_check()
    return [f"The open check ended unfinished, as run {ended.manifest.run_id}."] if ended else []


async def _verdict(bench: Bench) -> str:
    ended = await bench.end_check()
    assert ended is not None
    # No command repeats a check that is in no file.
    return re.sub(r"(?m)^again: .*\n", "", _short_report(bench, ended, arguments.OpenCheck))


def _short_report(bench: Bench, done: probant_core.Run, takes: type[arguments.Arguments]) -> str:
    report = re.sub(r"(?m)^  to do: .*", lambda remedy: takes.reword(remedy[0]), done.render())
    return f"{report}\n{bench.root.shorten(done.error)}" if done.error else report


async def _contact_sheet(bench: Bench, done: probant_core.Run) -> list[Part]:
    """With no frame on it, it would only repeat the report."""
    if done.folder is None or not any(check.frame for check in done.manifest.checks):
        return []
    sheet = await asyncio.to_thread(replies.image, bench.root.admit(done.folder / "contact.png", "The contact sheet"))
    return [sheet] if sheet else []
