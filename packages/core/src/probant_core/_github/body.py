"""The text of the comment, and the hidden line by which it is found again."""

import re
from dataclasses import dataclass
from typing import Final, Self
from urllib.parse import quote, unquote

from probant_core._app.build import same_commit
from probant_core._render.escape import markdown_code
from probant_core._render.markdown import markdown_report
from probant_core._schema.manifest import Manifest

COMMENT_LIMIT: Final = 65_536
"""GitHub counts characters. Counting bytes is on the safe side of any way to count those."""

_MARKER = re.compile(r"<!-- probant key=(\S*) commit=([0-9a-f]{7,64}) started=(\d{1,12}) -->")
_FENCE = re.compile(r"(`{3,})[^`]*")
_CUT: Final = "\n*Cut here to fit. The rest is in `report.html`.*\n"
_CLOSE: Final = "\n</details>\n"


@dataclass(frozen=True)
class Marker:
    """Which of an author's comments this is, and which result it shows."""

    key: str
    commit: str
    started: int
    """When the run began, in seconds since the epoch."""

    def __str__(self) -> str:
        return f"<!-- probant key={quote(self.key, errors='replace')} commit={self.commit} started={self.started} -->"

    @classmethod
    def of(cls, body: str) -> Self | None:
        """Only the very start counts: further down it may be quoted, by another workflow under the same name."""
        found = _MARKER.match(body)
        return cls(unquote(found[1]), found[2], int(found[3])) if found else None


def comment_body(
    manifest: Manifest, marker: Marker, *, head: str, base: str, evidence: str | None, warning: str | None
) -> str:
    """The run's report between the marker and a line of commits and links. `head` and `base` are the pull request's."""
    stale = f"This result is for {marker.commit[:7]}, but the pull request is now at {head[:7]}."
    part = manifest.shard and f"This is only shard {manifest.shard.index} of {manifest.shard.total}."
    warnings = filter(None, [not same_commit(marker.commit, head) and stale, part, warning, *manifest.warnings])
    report = markdown_report(manifest.model_copy(update={"warnings": tuple(warnings)}))
    facts = [
        evidence and f"**[Evidence]({quote(evidence, safe=':/?&=#%+,;@', errors='replace')})**",
        f"result for {marker.commit[:7]}",
        f"base {base[:7]}",
        marker.key and markdown_code(marker.key),
    ]
    top, bottom = f"{marker}\n\n", f"\n---\n\n{' · '.join(filter(None, facts))}\n"
    return top + fit(report, COMMENT_LIMIT - len(f"{top}{bottom}".encode())) + bottom


def fit(markdown: str, limit: int) -> str:
    """At most `limit` bytes of a report. It is cut between lines and never in a code block, and folds are closed."""
    if len(markdown.encode()) <= limit:
        return markdown
    lines = markdown.split("\n")
    size, fence, folds = len(_CUT), "", 0
    kept, to_close = 0, 0
    for count, line in enumerate(lines, 1):
        size += len(line.encode()) + 1
        if fence:
            fence = "" if line == fence else fence
        elif opening := _FENCE.fullmatch(line):
            fence = opening[1]
        else:
            folds += line.startswith("<details") - line.startswith("</details")
        if size + folds * len(_CLOSE) > limit:
            break
        if not fence:
            kept, to_close = count, folds
    return "\n".join(lines[:kept]) + "\n" + _CLOSE * to_close + _CUT if kept else ""
