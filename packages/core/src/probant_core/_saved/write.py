"""Turns a manifest and its spooled evidence into a run folder."""

import traceback
from dataclasses import dataclass
from pathlib import Path

from probant_core._config.command_line import shown
from probant_core._evidence import MANIFEST, Spool, StoreError, save_run
from probant_core._redaction import Redactor
from probant_core._render.escape import manifest_json
from probant_core._render.formats import Format, render
from probant_core._schema.manifest import CheckResult, ClaimDetail, Manifest

_EXIT_CODES = {"passed": 0, "failed": 1, "blocked": 2}
_NOT_WRITTEN = 4


@dataclass(frozen=True)
class Run:
    """A finished run. If its folder could not be written, `folder` is None and `error` says why."""

    manifest: Manifest
    folder: Path | None
    error: str | None = None

    @property
    def exit_code(self) -> int:
        """0 passed, 1 failed, 2 blocked, 4 not written."""
        return _NOT_WRITTEN if self.error else _EXIT_CODES[self.manifest.outcome]

    def render(self, format: Format = "text") -> str:  # noqa: A002
        """The run as a report. `text` is the short one, which a coding agent reads; `json` is the manifest."""
        return render(self.manifest, format, shown(self.folder) if self.folder else None)


def save(
    manifest: Manifest, spool: Spool, redactor: Redactor, *, runs: Path, keep: int | None, everything: bool
) -> Run:
    """`keep` is how many runs the folder holds, if it is the project's own."""
    checks = tuple(_with_terminals(check, spool, redactor, everything) for check in manifest.checks)
    return store(manifest.model_copy(update={"checks": checks}), spool, redactor, runs=runs, keep=keep)


def store(manifest: Manifest, spool: Spool, redactor: Redactor, *, runs: Path, keep: int | None) -> Run:
    """The same, for a run whose evidence is complete."""
    try:
        stored, folder = save_run(
            manifest,
            spool,
            redactor,
            runs=runs,
            own=keep is not None,
            keep=keep or 0,
            render=_reports,
        )
    except StoreError as error:
        return Run(redactor.record(manifest), None, str(error))
    except Exception:  # A fault in a renderer must not cost the results.
        said = redactor.text(traceback.format_exc())
        return Run(redactor.record(manifest), None, f"{said}probant itself failed as it wrote the report.")
    return Run(stored, folder)


def warm_up() -> None:
    """Loads the renderers, which a run can do while it waits for the browser."""
    from probant_core._render import contact, html, junit, markdown  # noqa: F401

    html.template()


def _reports(manifest: Manifest, folder: Path) -> dict[str, bytes]:
    from probant_core._render import contact, html, junit, markdown

    return {
        MANIFEST: manifest_json(manifest).encode(),
        "report.html": html.html_report(manifest).encode(),
        "report.md": markdown.markdown_report(manifest).encode(),
        "junit.xml": junit.junit_report(manifest).encode(),
        "contact.png": contact.contact_sheet(manifest, folder),
    }


def _with_terminals(check: CheckResult, spool: Spool, redactor: Redactor, everything: bool) -> CheckResult:
    """Draws the `cmd` and `http` steps. Pixels cannot be redacted, so this waits until every secret is known."""
    from probant_core._render.terminal import terminal_frame

    if not isinstance(check.detail, ClaimDetail):
        return check
    steps, frame = list(check.detail.steps), check.frame
    told = [index for index, step in enumerate(steps) if step.transcript]
    whole = everything or check.status != "passed"
    for index in told if whole else told[-1:] * (frame is None):
        step = steps[index]
        assert step.transcript is not None
        path = spool.put(check.id, f"{step.file_name}.png", "frame", terminal_frame(redactor.record(step.transcript)))
        steps[index] = step.model_copy(update={"frame": path if whole else None})
        frame = path if check.frame is None or step.status == "failed" else frame
    return check.model_copy(update={"frame": frame, "detail": check.detail.model_copy(update={"steps": tuple(steps)})})
