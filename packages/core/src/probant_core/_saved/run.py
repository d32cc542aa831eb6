"""A finished run, as callers get it."""

from dataclasses import dataclass
from pathlib import Path

from probant_core._paths import display_path
from probant_core._render.formats import Format, render
from probant_core._schema.manifest import Manifest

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
        return render(self.manifest, format, display_path(self.folder) if self.folder else None)
