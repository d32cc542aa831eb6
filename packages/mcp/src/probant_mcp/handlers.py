"""What each tool does. Every verdict, and nearly every word, is core's."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import probant_core
from probant_core import UsageError, members
from probant_mcp import arguments, replies
from probant_mcp.replies import Part
from probant_mcp.state import ServerState

_HOW_TO_ACT = (
    "The check is open. Send calls to act, several at once where you can, such as "
    '[{"tool":"click","role":"button","name":"Add"},{"tool":"assert","kind":"visible","text":"Saved"}]. The calls:'
)


@dataclass(frozen=True)
class Call:
    """Where a call works, and whom it tells of its progress."""

    state: ServerState
    tell: Callable[[probant_core.Progress], None]


async def get_guide(_call: Call, _given: arguments.Arguments) -> list[Part]:
    """The guide."""
    return [members.guide()]


async def check_plan(call: Call, given: arguments.CheckPlan) -> list[Part]:
    """A plan's mistakes are the answer here, not an error."""
    root = call.state.root
    cwd = root.project(given.cwd, given.plan_path)
    review = await members.check_plan(cwd, given.plan_path, given.base)
    return [root.shorten(review.report())]


async def run(call: Call, given: arguments.RunArguments, **fixed: Any) -> list[Part]:
    """Makes a run. `fixed` are the options that set one run tool apart from another."""
    state = call.state

    async def job(session: members.Engine) -> list[Part]:
        options = given.options(state.root, **fixed)
        notes = await _make_way(state)
        done = state.note(await session.run(options, on_progress=call.tell))
        return [*notes, _short_report(state, done, type(given)), *await _contact_sheet(state, done)]

    return await state.in_turn(job)


async def get_report(call: Call, given: arguments.GetReport) -> list[Part]:
    """The short report, or one check in full."""
    saved = call.state.root.run(given.cwd or call.state.last_project, given.run)
    if given.claim_id:
        return [members.check_report(saved, given.claim_id)]
    return [saved.render(), *await _contact_sheet(call.state, saved)]


async def get_frames(call: Call, given: arguments.GetFrames) -> list[Part]:
    """Each frame after its caption."""
    saved = call.state.root.run(given.cwd or call.state.last_project, given.run)
    parts: list[Part] = []
    for caption, file in members.check_frames(saved, given.claim_id, tuple(given.steps))[: arguments.MAX_FRAMES]:
        picture = await asyncio.to_thread(replies.image, file)
        parts += [caption, picture] if picture else [f"{caption} (the file is missing or damaged)"]
    return parts or ["That check has no frame. If it ran and passed, run it again with keep_evidence."]


async def open_check(call: Call, given: arguments.CheckArguments) -> list[Part]:
    """The guide to the calls, the task and the start page; or the report, if it was blocked at once."""
    state = call.state

    async def job(session: members.Engine) -> list[Part]:
        options = given.options(state.root)
        notes = await _make_way(state)
        state.check = check = session.open_check(
            options,
            check_id=given.id,
            intent=given.intent,
            pass_condition=given.pass_condition,
            path=given.path,
            observe_only=given.observe_only,
        )
        if (briefing := await check.briefing()) is None:
            return [*notes, await _verdict(state)]
        head = "\n".join([*notes, _HOW_TO_ACT, check.guide, ""])
        return [f"{head}\n{replies.fit([briefing], replies.LIMIT - replies.size(head) - 1)}"]

    return await state.in_turn(job)


async def act(call: Call, given: arguments.Act) -> list[Part]:
    """Stops at a call that does not work, since those after it were written for another page."""
    state = call.state
    if not all(isinstance(each.get("tool"), str) for each in given.calls):
        raise UsageError(
            'Nothing was run. Each call names its tool beside its arguments: {"tool":"press","key":"Tab"}.'
        )

    async def job(_session: members.Engine) -> list[Part]:
        if (check := state.check) is None:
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
        end += ["", await _verdict(state)] if check.over else []
        room = replies.LIMIT - replies.size("\n".join(["", *end]))
        return ["\n".join([replies.fit(answers, room), *end]).strip()]

    return await state.in_turn(job)


async def _make_way(state: ServerState) -> list[str]:
    """An open check holds the app, and its caller has moved on."""
    ended = await state.end_check()
    return [f"The open check ended unfinished, as run {ended.manifest.run_id}."] if ended else []


async def _verdict(state: ServerState) -> str:
    ended = await state.end_check()
    assert ended is not None
    # No command repeats a check that is in no file.
    return re.sub(r"(?m)^again: .*\n", "", _short_report(state, ended, arguments.OpenCheck))


def _short_report(state: ServerState, done: probant_core.Run, takes: type[arguments.Arguments]) -> str:
    report = re.sub(r"(?m)^  to do: .*", lambda remedy: takes.rename_flags(remedy[0]), done.render())
    return f"{report}\n{state.root.shorten(done.error)}" if done.error else report


async def _contact_sheet(state: ServerState, done: probant_core.Run) -> list[Part]:
    """With no frame on it, it would only repeat the report."""
    if done.folder is None or not any(check.frame for check in done.manifest.checks):
        return []
    sheet = await asyncio.to_thread(
        replies.image, state.root.require_inside(done.folder / "contact.png", "The contact sheet")
    )
    return [sheet] if sheet else []
