"""The shapes of Playwright's JSON report, which our reporter writes too, and the facts that they hold."""

import base64
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from probant_core._schema.base import Many
from probant_core._schema.suite_facts import Attachment, Attempt, TestCase, TestError

_Status = Literal["passed", "failed", "timedOut", "skipped", "interrupted"]


class _Shape(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True, allow_inf_nan=False)


class Location(_Shape):
    file: str
    line: int = 0


class ReportedError(_Shape):
    message: str = ""
    value: str = ""
    location: Location | None = None
    snippet: str = ""

    def to_error(self) -> TestError:
        at = self.location
        return TestError(self.message or self.value, Path(at.file) if at else None, at.line if at else 0, self.snippet)


class _Attachment(_Shape):
    name: str = ""
    content_type: str = ""
    path: str | None = None
    body: str | None = None

    def facts(self) -> Iterator[Attachment]:
        if self.path:
            yield Attachment(self.name, self.content_type, Path(self.path))
        elif self.body:
            with suppress(ValueError):
                yield Attachment(self.name, self.content_type, base64.b64decode(self.body))


class _Printed(_Shape):
    text: str = ""


class _Annotation(_Shape):
    type: str = ""
    description: object = None


class Result(_Shape):
    status: _Status = "interrupted"
    """A report has none for an attempt that never ended."""
    retry: int = 0
    duration: float = Field(0, lt=1e10)
    error: ReportedError | None = None
    """Only a report has it: the first of `errors`, before its snippet and stack were written into its message."""
    errors: Many[ReportedError] = ()
    stdout: Many[_Printed] = ()
    stderr: Many[_Printed] = ()
    attachments: Many[_Attachment] = ()


class Expectation(_Shape):
    expected_status: _Status = "passed"
    annotations: Many[_Annotation] = ()

    def attempt(self, result: Result) -> Attempt:
        """The facts of one of the test's results."""
        skips = (str(note.description or "") for note in self.annotations if note.type in ("skip", "fixme"))
        errors = (result.error, *result.errors[1:]) if result.error else result.errors
        return Attempt(
            status="timed_out" if result.status == "timedOut" else result.status,
            duration_ms=max(round(result.duration), 0),
            expected_to_fail=self.expected_status == "failed",
            skip_reason=next(skips, "") if self.expected_status == result.status == "skipped" else None,
            errors=tuple(error.to_error() for error in errors),
            output="".join(printed.text for printed in (*result.stdout, *result.stderr)),
            attachments=tuple(fact for attachment in result.attachments for fact in attachment.facts()),
        )


class _Test(Expectation):
    project_name: str = ""
    status: Literal["expected", "unexpected", "flaky", "skipped"]
    results: Many[Result]

    @model_validator(mode="after")
    def _results_bear_out_the_status(self) -> Self:
        ran = (result.status for result in self.results if result.status not in ("skipped", "interrupted"))
        went_well = {status == self.expected_status for status in ran}
        possible = {"expected": [{True}], "unexpected": [{False}], "flaky": [{False}, {False, True}]}
        if went_well not in possible.get(self.status, [set()]):
            raise ValueError(f'its results do not fit its status, "{self.status}"')
        return self


class _Spec(_Shape):
    title: str
    file: str = ""
    line: int = 0
    tests: Many[_Test] = ()


class _Suite(_Shape):
    title: str = ""
    specs: Many[_Spec] = ()
    suites: "Many[_Suite]" = ()

    def walk(self, titles: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], _Spec]]:
        for spec in self.specs:
            yield (*titles, spec.title), spec
        for suite in self.suites:
            yield from suite.walk((*titles, suite.title) if suite.title else titles)


class _Project(_Shape):
    output_dir: str = ""


class _Config(_Shape):
    root_dir: str = ""
    projects: Many[_Project] = ()


class _Stats(_Shape):
    duration: float = Field(0, lt=1e10)
    expected: int
    unexpected: int
    flaky: int
    skipped: int


class Report(_Shape):
    """What `--reporter=json` writes. It says most things twice, so one that has lost a failure is found out."""

    config: _Config
    suites: Many[_Suite]
    errors: Many[ReportedError]
    stats: _Stats

    @model_validator(mode="after")
    def _lists_all_that_it_counts(self) -> Self:
        listed = Counter[str](t.status for suite in self.suites for _, spec in suite.walk() for t in spec.tests)
        for status, counted in self.stats.model_dump(exclude={"duration"}).items():
            if counted != listed[status]:
                raise ValueError(f"it counts {counted} {status} tests, but lists {listed[status]}")
        return self

    def tests(self) -> dict[TestCase, list[Attempt]]:
        """Each test with its attempts. The copies that `repeatEach` makes differ only in their order."""
        found: dict[TestCase, list[Attempt]] = {}
        copies: dict[TestCase, int] = {}
        for suite in self.suites:
            file = suite.title.replace("\\", "/")
            for titles, spec in suite.walk():
                for test in spec.tests:
                    first = TestCase(test.project_name, file, titles)
                    copies[first] = copies.get(first, -1) + 1
                    path = Path(self.config.root_dir, spec.file)
                    case = TestCase(test.project_name, file, titles, copies[first], path, spec.line)
                    found[case] = [test.attempt(result) for result in test.results]
        return found
