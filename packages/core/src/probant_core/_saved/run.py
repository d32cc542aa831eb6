"""A finished run, as callers get it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from probant_core._errors import UsageError
from probant_core._paths import display_path
from probant_core._render.escape import manifest_json
from probant_core._render.short import short_report
from probant_core._schema.manifest import Manifest

Format = Literal["text", "markdown", "html", "junit", "json"]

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
        match format:
            case "text":
                return short_report(self.manifest, display_path(self.folder) if self.folder else None)
            case "json":
                return manifest_json(self.manifest)
            case "markdown":
                from probant_core._render.markdown import markdown_report

                return markdown_report(self.manifest)
            case "html":
                from probant_core._render.html import html_report

                return html_report(self.manifest)
            case "junit":
                from probant_core._render.junit import junit_report

                return junit_report(self.manifest)
        raise UsageError(f"There is no format {format!r}. Use one of {', '.join(get_args(Format))}.")
