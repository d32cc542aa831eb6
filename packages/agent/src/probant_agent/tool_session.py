"""One agent check in progress: runs each tool call on the page, and keeps the record that the rules judge."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Final

from probant_agent import arguments as args
from probant_agent.prompt import task
from probant_agent.rules import ActionRecord, AssertionRecord, Finish, assertions_to_repeat, is_cited, judge
from probant_agent.view import PageView, fence
from probant_core.members import AgentCheck, Assertion, BlockedError, Call
from probant_core.ports import AgentPage, Conclusion, Reply, StepData

_WARN_AT: Final = 3
_MAX_FAULTS: Final = 5


@dataclass
class _LogEntry:
    """A line of the action log, which is filled in while its call runs."""

    tool: str
    text: str
    at_ms: int
    problem: str | None = None
    assertion: str | None = None


class CheckToolSession:
    """Implements core's `ToolSession`: the seven tools, run on an agent check's page."""

    def __init__(self, check: AgentCheck, page: AgentPage, *, max_steps: int) -> None:
        self._check = check
        self._page = page
        self._max_steps = max_steps
        self._view = PageView()
        self._lock = asyncio.Lock()
        self._calls: list[_LogEntry] = []
        self._history: list[ActionRecord | AssertionRecord] = []
        self._after_action = ""
        self._faults_reported = 0
        self._finish: Finish | None = None
        self._blocked: BlockedError | None = None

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
        async with self._lock:
            if self._blocked:
                raise self._blocked
            if self.finished:
                return Reply("The check is finished, and its verdict is final.", is_error=True)
            try:
                reply = await self._log_and_run(tool, arguments)
            except BlockedError as stop:
                self._blocked = stop
                raise
            return reply if self.finished else replace(reply, text="\n".join([reply.text, *self._notes()]))

    def conclude(self) -> Conclusion:
        """The verdict as things stand, with the record."""
        finish = self._finish
        if self._blocked:
            conclusion = Conclusion("blocked", self._blocked.reason, self._blocked.cause, self._blocked.remedy)
        else:
            conclusion = judge(self._history, finish, observe_only=self._check.observe_only, faults=self._page.faults())
        return replace(
            conclusion,
            verdict=finish.verdict if finish else None,
            summary=finish.summary if finish else "",
            calls=tuple(Call(**asdict(entry)) for entry in self._calls),
            assertions=tuple(_to_assertion(one, finish) for one in self._history if isinstance(one, AssertionRecord)),
        )

    async def _log_and_run(self, tool: str, given: Mapping[str, Any] | str) -> Reply:
        """Logs a call and runs it. It is logged first, so that one which is cut short is in the log too."""
        if tool != "finish":
            self._require_step(len(self._calls) + 1)
        written = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        entry = _LogEntry(_cut(tool, 40), _cut(f"{tool} {written}"), self._page.elapsed_ms())
        self._calls.append(entry)
        try:
            return await self._run(entry, tool, args.read(tool, given))
        except ValueError as refusal:
            entry.problem = _cut(str(refusal))
            self._require_step(len(self._calls))  # A refused finish uses one too, or it could be sent for ever.
            return Reply(f"Refused: {_cut(str(refusal))}", is_error=True)
        except BlockedError as stop:
            entry.problem = stop.reason
            raise

    def _require_step(self, number: int) -> None:
        if number > self._max_steps:
            reason = f"All {self._max_steps} steps were used without a verdict."
            raise BlockedError("max_steps", reason, "Raise --max-steps, or split the check into smaller ones.")

    async def _run(self, entry: _LogEntry, tool: str, arguments: args.Arguments) -> Reply:
        match tool:
            case "snapshot":
                part = arguments.get("part", 1)
                entry.text = f"snapshot, part {part}" if part > 1 else "snapshot"
                return Reply(self._view.whole(await self._page.outline(), part))
            case "assert":
                return await self._assert(entry, args.check(arguments, self._view.named))
            case "finish":
                cited = tuple(arguments.get("evidence", ()))
                finish = Finish(args.verdict(arguments), cited, _cut(arguments.get("summary", "")))
                return await self._end(entry, finish)
        return await self._act(entry, tool, args.action(tool, arguments, self._view.named))

    async def _act(self, entry: _LogEntry, tool: str, step: StepData) -> Reply:
        done = await self._page.do(step)
        entry.text, entry.problem = done.text, done.problem
        self._history.append(ActionRecord(tool, done.step if done.problem is None else None))
        page = self._view.changes(await self._page.outline())
        self._after_action = self._view.text
        if done.problem is None:
            return Reply(f"Done. {page}")
        return Reply(f"That did not work:\n{fence([_cut(done.problem)])}\n{page}", is_error=True)

    async def _assert(self, entry: _LogEntry, step: StepData) -> Reply:
        assertion = await self._run_assertion(step)
        entry.text = f"{assertion.id}: {assertion.outcome.text}"
        entry.problem = assertion.outcome.problem
        entry.assertion = assertion.id
        if assertion.outcome.problem is None:
            return Reply(f"{assertion.id} passed{_weakness(assertion, observe_only=self._check.observe_only)}.")
        page = self._view.changes(await self._page.outline())
        if (words := _expected_text(step)) and words in self._after_action and words not in self._view.text:
            self._history[-1] = replace(assertion, faded=True)
            page += "\nIt was there, and has faded. Assert something lasting, or send action and assert together."
        return Reply(f"{assertion.id} failed:\n{fence([_cut(assertion.outcome.problem)])}\n{page}")

    async def _run_assertion(self, step: StepData, repeats: str | None = None) -> AssertionRecord:
        outcome = await self._page.check(step)
        number = sum(isinstance(entry, AssertionRecord) for entry in self._history) + 1
        assertion = AssertionRecord(f"a{number}", step, outcome, repeats)
        self._history.append(assertion)
        return assertion

    async def _end(self, entry: _LogEntry, finish: Finish) -> Reply:
        entry.text = _cut(f"finish {finish.verdict}, citing {', '.join(finish.cited) or 'nothing'}")
        for earlier in assertions_to_repeat(self._history, finish):
            if not (await self._run_assertion(earlier.step, repeats=earlier.id)).passed:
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
        new = faults[self._faults_reported :]
        self._faults_reported = len(faults)
        if not new:
            return []
        return ["A fault was recorded, so finish with fail:", fence(_cut(one, 300) for one in new[:_MAX_FAULTS])]


def _expected_text(step: StepData) -> str | None:
    """The words that an assertion wants to see, if it names any."""
    fields = step.get("expect_text") or step.get("expect_visible") or {}
    return next((fields[key] for key in ("text", "has_text", "name") if key in fields), None)


def _weakness(assertion: AssertionRecord, *, observe_only: bool) -> str:
    """Why an assertion cannot carry a pass, said while there is still time to make a better one."""
    if assertion.is_url_check:
        return ", but a URL alone is not enough"
    if assertion.outcome.own_typing:
        return ", but it only reads your own typing"
    if assertion.is_vacuous or not (assertion.changed or observe_only):
        return ", but it is also true of the start page, so alone it is not enough"
    return ""


def _to_assertion(assertion: AssertionRecord, finish: Finish | None) -> Assertion:
    return Assertion(
        id=assertion.id,
        text=assertion.outcome.text,
        passed=assertion.passed,
        problem=assertion.outcome.problem,
        changed=assertion.changed,
        cited=is_cited(assertion, finish),
        frame=assertion.outcome.frame,
    )


def _cut(text: str, limit: int = 1000) -> str:
    text = text.encode(errors="replace").decode()
    return text if len(text) <= limit else f"{text[: limit - 1]}…"
