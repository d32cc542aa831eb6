"""All that is known of a suite's tests so far, from which their results can be had at any moment."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.suite import AttemptResult, RunnerName, SuiteDetail
from probant_core._schema.suite_facts import Attempt, Case, Error
from probant_core._suites.attempt_evidence import AttemptEvidence
from probant_core._suites.ids import id_of
from probant_core._verdict.suite import Owns, Tried, Verdict, judge_test, suite_blocker


@dataclass
class Row:
    """One test."""

    case: Case
    id: str
    selected: bool = False
    tries: list[Tried] = field(default_factory=list)
    kept: list[AttemptResult] = field(default_factory=list)

    @property
    def duration_ms(self) -> int:
        return sum(attempt.duration_ms for attempt in self.kept)


class Ledger:
    """Lists and runs may tell of the same test, in any order."""

    def __init__(self, runner: RunnerName, keeper: AttemptEvidence, owns: Owns | None) -> None:
        self.errors: list[Error] = []
        self.focused = False
        self.parallel = False
        self._runner = runner
        self._keeper = keeper
        self._owns = owns
        self._rows: dict[Case, Row] = {}
        self._ids: set[str] = set()

    @property
    def rows(self) -> list[Row]:
        return list(self._rows.values())

    @property
    def selected(self) -> list[Row]:
        return [row for row in self._rows.values() if row.selected]

    def row(self, case: Case) -> Row:
        """The test's row, which is made if it is new."""
        if case not in self._rows:
            title = self._keeper.redactor.text(case.titles[-1])
            check_id = id_of(case, title) if id_of(case, title) not in self._ids else id_of(case, title, digits=16)
            self._ids.add(check_id)
            self._rows[case] = Row(case, check_id)
        return self._rows[case]

    def add(self, cases: Iterable[Case], *, selected: bool) -> None:
        for case in cases:
            self.row(case).selected |= selected

    def broke(self, errors: Iterable[Error]) -> None:
        for error in errors:
            if all(error.message != known.message for known in self.errors):
                self.errors.append(error)

    def record(self, case: Case, attempt: Attempt, app_log: str = "") -> Row:
        """Keeps an attempt and its files."""
        row = self.row(case)
        row.selected = True
        row.kept.append(self._keeper.attempt(row.id, len(row.kept), attempt, app_log))
        row.tries.append(Tried(replace(attempt, attachments=(), output="")))
        return row

    def verdict(self, row: Row, stopped: Blocker | None = None) -> Verdict:
        if not row.selected:
            return Verdict("not_tested", "It was not selected.")
        return judge_test(row.tries, self._owns, stopped)

    def blocker(self, stopped: Blocker | None = None) -> Blocker | None:
        """What blocks the run as a whole."""
        return suite_blocker(self.errors, [self.verdict(row, stopped) for row in self.selected], focused=self.focused)

    def results(self, stopped: Blocker | None = None) -> list[CheckResult]:
        """The selected tests first, and otherwise in the runner's order."""
        return [self._result(row, stopped) for row in sorted(self.rows, key=lambda row: not row.selected)]

    def _result(self, row: Row, stopped: Blocker | None) -> CheckResult:
        case, verdict = row.case, self.verdict(row, stopped)
        attempts = [tried.attempt for tried in row.tries]
        return CheckResult(
            id=row.id,
            kind="test",
            name=" \N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK} ".join(case.titles)
            + (f" (repeat {case.repeat})" if case.repeat else ""),
            status=verdict.status,
            reason=verdict.reason,
            flaky=verdict.flaky,
            selected=row.selected,
            blocker=verdict.blocker,
            source=self._keeper.source(case.path, case.line),
            duration_ms=row.duration_ms,
            frame=next((kept.screenshot for kept in reversed(row.kept) if kept.screenshot), None),
            detail=SuiteDetail(
                runner=self._runner,
                project=case.project,
                expected_to_fail=any(attempt.expected_to_fail for attempt in attempts),
                attempts=tuple(row.kept),
                origins=tuple(dict.fromkeys(origin for attempt in attempts for origin in attempt.origins)),
                app_log_shared=self.parallel and any(kept.app_log for kept in row.kept),
            ),
        )
