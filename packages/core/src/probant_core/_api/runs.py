"""Runs that have already happened."""

from pathlib import Path

from probant_core import _evidence
from probant_core._api.paths import AnyPath, as_folder, as_path
from probant_core._errors import UsageError
from probant_core._saved.read import find_run, runs_of
from probant_core._saved.run import Run


def read_run(run: AnyPath | None = None, *, cwd: AnyPath | None = None) -> Run:
    """The run in this folder, or with this id or start of an id. With none, the project's newest."""
    folder = find_run(None if run is None else str(as_path(run, "run")), cwd=as_folder(cwd))
    return Run(_evidence.read_manifest(folder), folder)


def list_runs(*, cwd: AnyPath | None = None) -> list[Path]:
    """The folders of the project's runs, newest first."""
    return _evidence.list_runs(runs_of(as_folder(cwd)))


def ingest_playwright_report(
    report: AnyPath, *, cwd: AnyPath | None = None, out: AnyPath | None = None, url: str | None = None
) -> Run:
    """Judges a report from `playwright test --reporter=json`, and writes its run folder. It runs nothing.

    With `url`, a test that could not reach that origin is blocked and not failed.
    """
    from probant_core._suites import ingest

    if not isinstance(url, str | None):
        raise UsageError(f"url should be a str, not {type(url).__name__}.")
    return ingest.ingest_playwright_report(
        as_path(report, "report"), cwd=as_folder(cwd), out=None if out is None else as_path(out, "out"), url=url
    )
