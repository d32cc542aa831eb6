"""Parses Playwright's JSON report into tests and attempts."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from probant_core._schema.base import Many
from probant_core._schema.suite_facts import Attachment, Attempt, TestCase, TestError

_Status = Literal["passed", "failed", "timedOut", "skipped", "interrupted"]


class _Model(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True, allow_inf_nan=False)


class _Output(_Model):
    text: str = ""


class _Annotation(_Model):
    type: str = ""
    description: object = None


class _Result(_Model):
    status: _Status = "interrupted"
    """It is missing for an attempt that never ended."""
    duration: float = Field(0, lt=1e10)
    error: TestError | None = None
    """The first of `errors`, before its snippet and stack were written into its message."""
    errors: Many[TestError] = ()
    stdout: Many[_Output] = ()
    stderr: Many[_Output] = ()
    attachments: Many[Attachment] = ()


class _Test(_Model):
    project_name: str = ""
    status: Literal["expected", "unexpected", "flaky", "skipped"]
    expected_status: _Status = "passed"
    annotations: Many[_Annotation] = ()
    results: Many[_Result]

    def to_attempt(self, result: _Result) -> Attempt:
        skips = (str(note.description or "") for note in self.annotations if note.type in ("skip", "fixme"))
        return Attempt(
            status="timed_out" if result.status == "timedOut" else result.status,
            duration_ms=max(round(result.duration), 0),
            expected_to_fail=self.expected_status == "failed",
            skip_reason=next(skips, "") if self.expected_status == result.status == "skipped" else None,
            errors=(result.error, *result.errors[1:]) if result.error else result.errors,
            output="".join(chunk.text for chunk in (*result.stdout, *result.stderr)),
            attachments=result.attachments,
        )

    @model_validator(mode="after")
    def _check_status(self) -> Self:
        ran = (result.status for result in self.results if result.status not in ("skipped", "interrupted"))
        went_well = {status == self.expected_status for status in ran}
        possible = {"expected": [{True}], "unexpected": [{False}], "flaky": [{False}, {False, True}]}
        if went_well not in possible.get(self.status, [set()]):
            raise ValueError(f'its results do not fit its status, "{self.status}"')
        return self


class _Spec(_Model):
    title: str
    file: str = ""
    line: int = 0
    tests: Many[_Test] = ()


class _Suite(_Model):
    title: str = ""
    specs: Many[_Spec] = ()
    suites: "Many[_Suite]" = ()

    def walk(self, titles: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], _Spec]]:
        for spec in self.specs:
            yield (*titles, spec.title), spec
        for suite in self.suites:
            yield from suite.walk((*titles, suite.title) if suite.title else titles)


class _Project(_Model):
    output_dir: str = ""


class _Config(_Model):
    root_dir: str = ""
    projects: Many[_Project] = ()


class _Stats(_Model):
    duration: float = Field(0, lt=1e10)
    expected: int
    unexpected: int
    flaky: int
    skipped: int


class Report(_Model):
    """What `--reporter=json` writes. Its counts and statuses are checked, so that a lost failure is noticed."""

    config: _Config
    suites: Many[_Suite]
    errors: Many[TestError]
    stats: _Stats

    @model_validator(mode="after")
    def _check_counts(self) -> Self:
        specs = [spec for suite in self.suites for _, spec in suite.walk()]
        listed = Counter[str](test.status for spec in specs for test in spec.tests)
        for status, counted in self.stats.model_dump(exclude={"duration"}).items():
            if counted != listed[status]:
                raise ValueError(f"it counts {counted} {status} tests, but lists {listed[status]}")
        return self

    def tests(self) -> dict[TestCase, list[Attempt]]:
        """Each test with its attempts. The copies that `repeatEach` makes differ only in their order."""
        found: dict[TestCase, list[Attempt]] = {}
        copies = Counter[TestCase]()
        for suite in self.suites:
            file = suite.title.replace("\\", "/")
            for titles, spec in suite.walk():
                for test in spec.tests:
                    first = TestCase(test.project_name, file, titles)
                    path = Path(self.config.root_dir, spec.file)
                    case = TestCase(test.project_name, file, titles, copies[first], path, spec.line)
                    copies[first] += 1
                    found[case] = [test.to_attempt(result) for result in test.results]
        return found
