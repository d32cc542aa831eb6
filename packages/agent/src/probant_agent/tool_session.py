"""One agent check in progress: runs each call on the stage, and keeps the record that the rules judge."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from probant_agent import arguments as args
from probant_agent.prompt import task
from probant_agent.rules import Acted, Asserted, Finish, is_cited, judge, overtaken
from probant_agent.view import View, fence
from probant_core.members import AgentCheck, Assertion, BlockedError, Call
from probant_core.ports import AgentPage, Conclusion, Reply, StepData

_WARN_AT: Final = 3
_MOST_FAULTS: Final = 5


class CheckToolSession:
    """The seven tools over a stage."""

    def __init__(self, check: AgentCheck, page: AgentPage, *, max_steps: int) -> None:
        self._check = check
        self._page = page
        self._max_steps = max_steps
        self._view = View()
        self._turn = asyncio.Lock()
        self._calls: list[Call] = []
        self._history: list[Acted | Asserted] = []
        self._after_action = ""
        self._faults_told = 0
        self._finish: Finish | None = None
        self._stop: BlockedError | None = None

    @property
    def finished(self) -> bool:
        """Whether `finish` has been called."""
        return self._finish is not None

    async def begin(self) -> str:
        """The task and the start page."""
        page = self._view.whole(await self._page.outline())
        return "\n".join([task(self._check, self._max_steps), page, *self._new_faults()])

    async def call(self, tool: str, arguments: Mapping[str, Any] | str) -> Reply:
        """Runs one call, after any that came before it. Once one has raised `BlockedError`, they all do."""
        async with self._turn:
            if self._stop:
                raise self._stop
            if self.finished:
                return Reply("The check is finished, and its verdict is final.", is_error=True)
            try:
                reply = await self._take(tool, arguments)
            except BlockedError as stop:
                self._stop = stop
                raise
            return reply if self.finished else replace(reply, text="\n".join([reply.text, *self._notes()]))

    def conclude(self) -> Conclusion:
        """The verdict as things stand, with the record."""
        finish = self._finish
        if self._stop:
            ruling = Conclusion("blocked", self._stop.reason, self._stop.cause, self._stop.remedy)
        else:
            ruling = judge(self._history, finish, observe_only=self._check.observe_only, faults=self._page.faults())
        return replace(
            ruling,
            verdict=finish.verdict if finish else None,
            summary=finish.summary if finish else "",
            calls=tuple(self._calls),
            assertions=tuple(_record(one, finish) for one in self._history if isinstance(one, Asserted)),
        )

    async def _take(self, tool: str, given: Mapping[str, Any] | str) -> Reply:
        """Logs the call first, so that one which is cut short is in the log too."""
        if tool != "finish":
            self._need_a_step(len(self._calls) + 1)
        written = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        self._calls.append(Call(tool=_cut(tool, 40), text=_cut(f"{tool} {written}"), at_ms=self._page.elapsed_ms()))
        try:
            return await self._run(tool, args.read(tool, given))
        except ValueError as refusal:
            self._log(problem=_cut(str(refusal)))
            self._need_a_step(len(self._calls))  # A refused finish uses one too, or it could be sent for ever.
            return Reply(f"Refused: {_cut(str(refusal))}", is_error=True)
        except BlockedError as stop:
            self._log(problem=stop.reason)
            raise

    def _need_a_step(self, number: int) -> None:
        if number > self._max_steps:
            reason = f"All {self._max_steps} steps were used without a verdict."
            raise BlockedError("max_steps", reason, "Raise --max-steps, or split the check into smaller ones.")

    def _log(self, **fields: str | None) -> None:
        self._calls[-1] = self._calls[-1].model_copy(update=fields)

    async def _run(self, tool: str, arguments: args.Arguments) -> Reply:
        match tool:
            case "snapshot":
                part = arguments.get("part", 1)
                self._log(text=f"snapshot, part {part}" if part > 1 else "snapshot")
                return Reply(self._view.whole(await self._page.outline(), part))
            case "assert":
                return await self._assert(args.check(arguments, self._view.named))
            case "finish":
                cited = tuple(arguments.get("evidence", ()))
                return await self._end(Finish(args.verdict(arguments), cited, _cut(arguments.get("summary", ""))))
        return await self._act(tool, args.action(tool, arguments, self._view.named))

    async def _act(self, tool: str, step: StepData) -> Reply:
        done = await self._page.do(step)
        self._log(text=done.text, problem=done.problem)
        self._history.append(Acted(tool, done.step if done.problem is None else None))
        page = self._view.changes(await self._page.outline())
        self._after_action = self._view.text
        if done.problem is None:
            return Reply(f"Done. {page}")
        return Reply(f"That did not work:\n{fence([_cut(done.problem)])}\n{page}", is_error=True)

    async def _assert(self, step: StepData) -> Reply:
        made = await self._observe(step)
        self._log(text=f"{made.id}: {made.sight.text}", problem=made.sight.problem)
        if made.sight.problem is None:
            return Reply(f"{made.id} passed{_caveat(made, observe_only=self._check.observe_only)}.")
        page = self._view.changes(await self._page.outline())
        if (words := _sought(step)) and words in self._after_action and words not in self._view.text:
            self._history[-1] = replace(made, faded=True)
            page += "\nIt was there, and has faded. Assert something lasting, or send action and assert together."
        return Reply(f"{made.id} failed:\n{fence([_cut(made.sight.problem)])}\n{page}")

    async def _observe(self, step: StepData, repeats: str | None = None) -> Asserted:
        sight = await self._page.check(step)
        number = sum(isinstance(entry, Asserted) for entry in self._history) + 1
        made = Asserted(f"a{number}", step, sight, repeats)
        self._history.append(made)
        return made

    async def _end(self, finish: Finish) -> Reply:
        self._log(text=_cut(f"finish {finish.verdict}, citing {', '.join(finish.cited) or 'nothing'}"))
        for earlier in overtaken(self._history, finish):
            if not (await self._observe(earlier.step, repeats=earlier.id)).passed:
                break
        self._finish = finish
        return Reply("Finished.")

    def _notes(self) -> list[str]:
        notes = self._new_faults()
        if (left := self._max_steps - len(self._calls)) <= _WARN_AT:
            notes.append(f"Calls left before finish: {left}." if left else "No calls are left: finish now.")
        return notes

    def _new_faults(self) -> list[str]:
        faults = self._page.faults()
        new, self._faults_told = faults[self._faults_told :], len(faults)
        if not new:
            return []
        return ["A fault was recorded, so finish with fail:", fence(_cut(one, 300) for one in new[:_MOST_FAULTS])]


def _sought(step: StepData) -> str | None:
    """The words that an assertion wants to see, if it names any."""
    fields = step.get("expect_text") or step.get("expect_visible") or {}
    return next((fields[key] for key in ("text", "has_text", "name") if key in fields), None)


def _caveat(made: Asserted, *, observe_only: bool) -> str:
    """Why an assertion cannot carry a pass, said while there is still time to make a better one."""
    if made.of_url:
        return ", but a URL alone is not enough"
    if made.sight.own_typing:
        return ", but it only reads your own typing"
    if made.of_nothing or not (made.changed or observe_only):
        return ", but it is also true of the start page, so alone it is not enough"
    return ""


def _record(made: Asserted, finish: Finish | None) -> Assertion:
    return Assertion(
        id=made.id,
        text=made.sight.text,
        passed=made.passed,
        problem=made.sight.problem,
        changed=made.changed,
        cited=is_cited(made, finish),
        frame=made.sight.frame,
    )


def _cut(text: str, limit: int = 1000) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
