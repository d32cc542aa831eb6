"""Runs the head's checks on the base too, once the head is done and its app has been stopped."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import replace

from probant_core import _git, _guard, _plan, _process
from probant_core._app.logs import AppLog
from probant_core._config.run_config import RunConfig
from probant_core._errors import BlockedError, UsageError
from probant_core._evidence import Spool
from probant_core._plan import Claim
from probant_core._prove import base_config
from probant_core._prove.base_checkout import checked_out
from probant_core._prove.base_results import Findings
from probant_core._run.deadline import CANCELLED, Deadline
from probant_core._run.execution import Execution
from probant_core._schema.manifest import Against, Blocker, CheckResult
from probant_core._schema.progress import Listener, Notice, Progress
from probant_core._steps.variables import for_shell
from probant_core._verdict.outcome import as_blocker
from probant_core._visual import Album

_PREPARE_SECONDS = 1800
_QUOTED = 2000


class BaseRun:
    """Its evidence goes to a spool of its own, from which the report takes a little."""

    def __init__(
        self,
        head: RunConfig,
        spool: Spool,
        clock: Deadline,
        emit: Listener,
        execution: Callable[[RunConfig, Listener], Execution],
    ) -> None:
        """Raises `UsageError` if there can be no fair comparison."""
        self._head = head
        self._spool = spool
        self._clock = clock
        self._emit = emit
        self._new_execution = execution
        self._url = base_config.base_address(head)
        self._ref = None if self._url else (head.options.against or "").strip()
        self._commit: str | None = None
        self._new: set[str] = set()
        self._skipped: dict[str, str] = {}
        self._execution: Execution | None = None
        self._blocker: Blocker | None = None
        self._over = False

    @property
    def album(self) -> Album:
        """The base's stills."""
        return self._execution.album if self._execution else {}

    async def find(self) -> None:
        """Finds the commit, before any time is spent on the head. Raises `UsageError`."""
        if self._ref is None:
            return
        plan = self._head.plan
        self._commit = await _git.merge_base(plan.root, self._ref)
        try:
            before = await _plan.plan_at(self._commit, plan)
        except UsageError:  # Only the head's plan is run, so the base's need not load.
            return
        old = {claim.id.lower(): claim for claim in before.claims} if before else {}
        self._new = {
            claim.id
            for claim in plan.claims
            if claim.id.lower() not in old or not _guard.same_meaning(old[claim.id.lower()], claim)
        }

    async def run(self, results: Sequence[CheckResult]) -> None:
        """Runs the checks that have a verdict on the head. The others are `unknown` whatever the base does."""
        judged = [check for check in results if check.status in ("passed", "failed")]
        ids = {check.id for check in judged if check.kind == "claim"}
        claims = [claim for claim in self._head.selected if claim.id in ids]
        self._skipped = {c.id: why for c in claims if (why := base_config.why_not_on_base(c, self._head, self._url))}
        chosen = tuple(claim for claim in claims if claim.id not in self._skipped)
        suite = self._url is not None and any(check.kind == "test" for check in judged)
        try:
            if chosen or suite:
                await self._run(chosen, suite=suite)
        except BlockedError as error:
            self._blocker = as_blocker(error)
        except UsageError as error:
            self._blocker = Blocker(cause="not_run", reason=str(error), remedy="Run it again once that is fixed.")
        self._over = self._clock.stopped is None

    async def _run(self, claims: tuple[Claim, ...], *, suite: bool) -> None:
        async with AsyncExitStack() as stack:
            if self._url:
                self._emit(Notice(f"Running the checks on the base, {self._url.base}"))
                config = base_config.at_url(self._head, claims, self._url, suite=suite)
            else:
                config = await self._set_up(claims, stack)
            self._execution = self._new_execution(config, self._pass_on)
            await self._execution.run()

    async def _set_up(self, claims: tuple[Claim, ...], stack: AsyncExitStack) -> RunConfig:
        head, repository = self._head, _git.repository_root(self._head.plan.root)
        assert self._commit is not None
        if repository is None:
            raise BlockedError("no_checkout", "The project is in no git checkout.", "Give --against the base's URL.")
        await self._require_head_gone()
        self._emit(Notice(f"Running the claims on the base, commit {self._commit:.7}"))
        checkout = await stack.enter_async_context(checked_out(repository, self._commit))
        config = base_config.in_checkout(head, claims, repository, checkout)
        if not config.plan.root.is_dir():
            reason = f"The base has no folder {config.plan.root.relative_to(checkout).as_posix()}."
            raise BlockedError("no_checkout", reason, "The project is new in this change, so run it without --against.")
        if head.plan.prepare:
            await self._prepare(for_shell(head.plan.prepare), config, stack)
        return config

    async def _require_head_gone(self) -> None:
        from probant_core._app.http import Client
        from probant_core._app.process import is_answering

        if (address := self._head.address) is None:
            return
        async with Client(
            address, self._head.headers, insecure=bool(self._head.plan.browser.ignore_https_errors)
        ) as client:
            if await is_answering(address, client):
                raise BlockedError(
                    "address_in_use",
                    f"The head's app still answers at {address.origin}, so it could be taken for the base.",
                    "Stop it and have `start:` stay in the foreground, or give --against the base's URL.",
                )

    async def _prepare(self, command: str, config: RunConfig, stack: AsyncExitStack) -> None:
        """What it leaves running, such as a database, lives as long as the checkout."""
        self._emit(Notice("Base: running the plan's `prepare:`"))
        log = stack.enter_context(closing(AppLog()))
        try:
            log.open(self._spool.reserve(None, "prepare.log", "log")[0])
            child = await _process.start(command, cwd=config.plan.root, env=config.environment, output=log.write)
            stack.push_async_callback(child.stop)
            code = await asyncio.wait_for(child.wait(), _PREPARE_SECONDS)
        except TimeoutError:
            ending = f"was still running after {_PREPARE_SECONDS // 60} minutes"
        except (OSError, ValueError) as error:
            ending = f"could not be run ({error})"
        else:
            if code == 0:
                return
            ending = f"exited with code {code}"
        reason, remedy = f"The plan's `prepare:` {ending} on the base.", "Fix what its log shows."
        raise BlockedError("prepare_failed", reason, remedy, log=log.since(0, _QUOTED).rstrip())

    def _pass_on(self, event: Progress) -> None:
        """The count of checks is the head's."""
        if isinstance(event, Notice):
            self._emit(replace(event, text=f"Base: {event.text}"))

    def findings(self) -> Findings:
        """What is known of the base, however far it got."""
        execution, url = self._execution, self._url
        stopped = None if self._over else self._clock.stopped or CANCELLED
        blocker = self._blocker or (execution.unreached if execution else None) or stopped
        if blocker and blocker.cause in ("start_failed", "start_timeout") and not self._head.plan.prepare:
            remedy = "The base has only what git tracks: add `prepare:` to the plan, to install or copy the rest."
            blocker = blocker.model_copy(update={"remedy": remedy})
        return Findings(
            against=Against(ref=self._ref, commit=self._commit, url=url and url.base, blocker=blocker),
            manifest=execution.manifest() if execution else None,
            spool=self._spool,
            skipped=self._skipped,
            new=self._new,
            is_heads=lambda seen: url is not None and base_config.is_heads(seen, self._head.address, url),
        )
