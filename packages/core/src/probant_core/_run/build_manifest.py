"""Builds a run's manifest from the head's results, the base's and the visual comparison."""

from __future__ import annotations

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from probant_core._config.command_line import command_line
from probant_core._config.run_config import RunConfig
from probant_core._evidence import Spool, new_run_id
from probant_core._paths import display_path
from probant_core._run.deadline import CANCELLED
from probant_core._runtime.results import ExecutionResults
from probant_core._schema.manifest import BaseResult, CheckResult, Manifest, VisualChange, Waiver
from probant_core._verdict.change import label, proof_blocker
from probant_core._verdict.outcome import outcome_of

if TYPE_CHECKING:
    from probant_core._prove.base_results import BaseComparison
    from probant_core._visual.compare import VisualComparison


@dataclass(frozen=True)
class RunStart:
    """The id of a run, and when it began."""

    run_id: str = field(default_factory=new_run_id)
    at: datetime = field(default_factory=lambda: datetime.now(UTC))
    monotonic: float = field(default_factory=time.monotonic)


def build_manifest(
    config: RunConfig,
    start: RunStart,
    head: ExecutionResults,
    base: BaseComparison | None,
    spool: Spool,
    *,
    cancelled: bool,
) -> Manifest:
    """The manifest, not yet redacted. With `--save-baseline` it saves that too, since the manifest reports on it."""
    plan, options = config.plan, config.options
    duration_ms = round((time.monotonic() - start.monotonic) * 1000)
    base_results = base.results if base else {}
    visual = _compare_screenshots(config, head, base, spool) if options.compare else None
    changes = visual.changes if visual else {}
    checks = tuple(_with_comparison(c, base_results.get(c.id), changes.get(c.id)) for c in head.checks)
    warnings = [*head.warnings, *(base.warnings if base else ()), *(visual.warnings if visual else ())]
    blocker = head.blocker
    if base and cancelled:  # Whoever interrupts a run does not mean the next command to go ahead.
        blocker = blocker or CANCELLED
    if base and options.require_proof:
        blocker = blocker or proof_blocker(checks, base.against.blocker)
    if options.save_baseline:
        from probant_core._visual.compare import save_baseline

        keep_only = None if config.selection.ids else config.all_claim_ids
        saved = save_baseline(checks, head.screenshots, plan.root, keep_only=keep_only)
        warnings += saved.warnings
        blocker = blocker or saved.blocker
    return Manifest(
        run_id=start.run_id,
        outcome=outcome_of(checks, blocker),
        blocker=blocker,
        started_at=start.at,
        duration_ms=duration_ms,
        project=plan.root.name,
        plan=display_path(plan.path, plan.root) if plan.path else None,
        command=command_line(options),
        target=head.target,
        checkout=head.checkout,
        against=base.against if base else None,
        shard=head.shard,
        waivers=tuple(Waiver(id=name, reason=reason) for name, reason in plan.waivers.items()),
        versions=dict(head.versions),
        warnings=tuple(warnings),
        checks=checks,
    )


def _compare_screenshots(
    config: RunConfig, head: ExecutionResults, base: BaseComparison | None, spool: Spool
) -> VisualComparison:
    from probant_core._visual.baseline import Baseline
    from probant_core._visual.compare import compare_screenshots

    if base is None:
        return compare_screenshots(head.checks, head.screenshots, Baseline(config.plan.root).load, None, spool)
    return compare_screenshots(head.checks, head.screenshots, base.screenshots.get, base.results, spool)


def _with_comparison(check: CheckResult, base: BaseResult | None, visual: VisualChange | None) -> CheckResult:
    """The result with the fields that only a comparison sets."""
    if base is None and visual is None:
        return check
    own_fields = {name: getattr(check, name) for name in check.model_fields_set}
    change = label(base.status, check.status) if base else None
    return CheckResult(**own_fields, base=base, change=change, visual=visual)
