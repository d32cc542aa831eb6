"""The reports of a run, by the name of their format."""

from typing import Literal, get_args

from probant_core._errors import UsageError
from probant_core._render.escape import manifest_json
from probant_core._render.short import short_report
from probant_core._schema.manifest import Manifest

Format = Literal["text", "markdown", "html", "junit", "json"]


def render(manifest: Manifest, name: Format, folder: str | None) -> str:
    """The report in this format. `folder` is where the short report says that the evidence is."""
    match name:
        case "text":
            return short_report(manifest, folder)
        case "json":
            return manifest_json(manifest)
        case "markdown":
            from probant_core._render.markdown import markdown_report

            return markdown_report(manifest)
        case "html":
            from probant_core._render.html import html_report

            return html_report(manifest)
        case "junit":
            from probant_core._render.junit import junit_report

            return junit_report(manifest)
    raise UsageError(f"There is no format {name!r}. Use one of {', '.join(get_args(Format))}.")
