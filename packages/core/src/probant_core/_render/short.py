"""The short report: what a coding agent reads, at a price per token."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from probant_core._render import agent, change, summary
from probant_core._render.escape import clip, plain
from probant_core._render.explain import explain, explain_blocked_group, grounds, label, names, remarks, title
from probant_core._render.findings import Finding, as_lines, quoted
from probant_core._render.summary import BlockedGroup, plural, selected
from probant_core._schema.manifest import CheckResult, Manifest

LIMIT: Final = 7000
"""The report is always shorter than this, in UTF-8 bytes."""

_ENTRY: Final = 2400
_ASIDES: Final = 3
_BLOCKAGES: Final = 3
_ONE_LINERS: Final = 900
_PASSES: Final = 1500
_LOOKS: Final = 500


def short_report(manifest: Manifest, folder: str | None) -> str:
    """The run in a few hundred tokens. `folder` is the run folder as it should be shown, if it was written."""
    verdict, *facts = _head(manifest)
    foot = "\n".join(_foot(manifest, folder))
    share = (LIMIT - _size(verdict, *facts, foot)) // 3
    looks = _looks(change.looks_different(manifest), share // 2)
    head = "\n".join([verdict, *_changes(manifest, share), *facts, *looks])
    room = LIMIT - _size(head, foot) - 1
    failed = selected(manifest, "failed")
    passes = _agent_passes(selected(manifest, "passed"), min(_PASSES, room // 4))
    room -= _size(*passes)
    blocked = _blocked(summary.blocked_groups(manifest), room // 3 if failed else room)
    failures = _failures(failed, room - _size(*blocked))
    entries = [*failures, *blocked, *passes]
    return plain(("\n\n" if entries else "\n").join([head, *entries, foot]))


def _size(*blocks: str) -> int:
    """The bytes that these take in the report, with the blank line after each."""
    return sum(len(plain(block).encode()) + 2 for block in blocks)


def _head(manifest: Manifest) -> Iterator[str]:
    facts = ", ".join(filter(None, [summary.duration(manifest.duration_ms), summary.commit(manifest)]))
    yield clip(f"{manifest.outcome.upper()}: {summary.counts(manifest.checks)} ({facts})", 200)
    if build := summary.build(manifest):
        yield clip(f"build: {build}", 100)
    yield from _asides("warning", list(manifest.warnings))
    # The table of labels names the passes that it covers.
    if passed := [check for check in selected(manifest, "passed") if not (manifest.against and check.change)]:
        yield f"passed: {names(passed, 400)}"
    if untested := selected(manifest, "not_tested"):
        reasons = {check.reason for check in untested}
        why = f" ({clip(reason, 100)})" if len(reasons) == 1 and (reason := reasons.pop()) else ""
        yield f"not tested: {names(untested, 200)}{why}"
    noted: dict[str, list[CheckResult]] = {}
    for check in summary.worst_first(manifest):
        for remark in remarks(check):
            noted.setdefault(remark, []).append(check)
    yield from _asides("note", [f"{names(checks, 60)}: {remark}" for remark, checks in noted.items()])


def _changes(manifest: Manifest, room: int) -> list[str]:
    """The table of labels. A failure has its reason further down, so it needs only its name here."""
    if not (against := manifest.against):
        return []
    head = f"against {clip(change.base_name(against), 100)}: {change.tally(manifest)}"
    groups: dict[tuple[str, tuple[str, ...]], list[CheckResult]] = {}
    for row in change.readings(manifest):
        is_told = row.is_plain or row.label == "regressed" or row.check.status in ("blocked", "not_tested")
        lacks_base = row.label == "unknown" and against.blocker is not None
        said = () if is_told or lacks_base else (clip(row.sentence, 220), *quoted(row.output(2)))
        groups.setdefault((row.label, said), []).append(row.check)
    items = ["\n    ".join([f"  {word}: {names(checks, 240)}", *said]) for (word, said), checks in groups.items()]
    if blocker := against.blocker:
        _, *why = _blocked_group(BlockedGroup(blocker, []))
        head = _entry([head, "the base could not be checked:", *(f"  {line}" for line in why)], room * 2 // 3)
    return [head, *_within(room - _size(head), items, "row")]


def _looks(checks: list[CheckResult], room: int) -> list[str]:
    """One edit often shows in every claim that opens its page, and those share a line."""
    groups: dict[str, list[CheckResult]] = {}
    for check in checks:
        groups.setdefault(clip(change.difference(check), 120), []).append(check)
    items = [f"  {names(alike, 100)}: {difference}" for difference, alike in groups.items()]
    return ["looks different:", *_within(min(room, _LOOKS), items, "difference")] if items else []


def _asides(word: str, texts: list[str]) -> Iterator[str]:
    for text in texts[:_ASIDES]:
        yield f"{word}: {clip(text, 260)}"
    if more := len(texts[_ASIDES:]):
        yield f"left out: {plural(more, f'more {word}')}"


def _foot(manifest: Manifest, folder: str | None) -> Iterator[str]:
    if again := summary.again(manifest):
        yield f"again: {clip(again, 900)}"
    if folder is None:
        yield "evidence: none, the run folder could not be written"
    else:
        separator = "\\" if "\\" in folder and "/" not in folder else "/"
        yield f"evidence: {clip(folder, 400)}{separator}report.html"


def _agent_passes(checks: list[CheckResult], room: int) -> list[str]:
    """What each pass rests on, for the reader to judge."""
    items = []
    for check in checks:
        if found := grounds(check, 2):
            condition, assertions, more = found
            cited = "; ".join(clip(text, 110) for text in assertions)
            items.append(f"  {label(check)}: {clip(condition, 160)}\n    cited: {cited}{more}")
    return ["\n".join([agent.CAVEAT, *_within(room - _size(agent.CAVEAT), items, "agent check")])] if items else []


def _within(room: int, items: list[str], noun: str) -> Iterator[str]:
    """The indented items that fit in `room` bytes, and a line that counts the rest."""
    for index, item in enumerate(items):
        room -= _size(item)
        if room < 50:
            yield f"  left out: {plural(len(items) - index, f'more {noun}')}"
            return
        yield item


def _failures(checks: list[CheckResult], room: int) -> list[str]:
    """The first failures in full, the next on one line each, and a count of the rest."""
    entries: list[str] = []
    logged: dict[Finding, CheckResult] = {}
    for index, check in enumerate(checks):
        spare = 0 if check is checks[-1] else min(_ONE_LINERS, room // 3)
        entry = _entry(_failure(check, logged), _ENTRY if entries else min(_ENTRY, room - spare - 100))
        if _size(entry) > room - max(spare, 100):
            return [*entries, _one_liners(checks[index:], room)]
        entries.append(entry)
        room -= _size(entry)
    return entries


def _failure(check: CheckResult, logged: dict[Finding, CheckResult]) -> list[str]:
    explanation = explain(check)
    findings = []
    for finding in explanation.findings:
        # One bug often fails many claims, and its traceback is worth reading once.
        if finding.role == "log" and (first := logged.setdefault(finding, check)) is not check:
            finding = Finding("log", f"{finding.headline}: as for {label(first)}")
        findings.append(finding)
    return [f"failed: {title(check)}", *as_lines(replace(explanation, findings=tuple(findings)))]


def _one_liners(checks: list[CheckResult], room: int) -> str:
    lines: list[str] = []
    for check in checks:
        line = f"failed: {label(check)}: {clip(check.reason or check.name, 140)}"
        if _size(*lines, line) > room - 100:
            break
        lines.append(line)
    left_out = [f"the detail of {plural(len(lines), 'failure')}"] if lines else []
    if more := len(checks) - len(lines):
        left_out.append(plural(more, "more failure"))
    return "\n".join([*lines, f"left out: {', and '.join(left_out)}"])


def _blocked(blocked_groups: list[BlockedGroup], room: int) -> list[str]:
    shown = blocked_groups[: max(1, min(_BLOCKAGES, room // 900))]
    entries = [_entry(_blocked_group(group), min(_ENTRY, (room - 80) // len(shown) - 2)) for group in shown]
    if rest := blocked_groups[len(shown) :]:
        stopped = sum(len(group.checks) for group in rest)
        entries.append(f"left out: {plural(stopped, 'more blocked check')}")
    return entries


def _blocked_group(group: BlockedGroup) -> list[str]:
    blocker = group.blocker
    said = [clip(blocker.reason, 400), *([f"to do: {clip(blocker.remedy, 400)}"] if blocker.remedy else [])]
    head = f"blocked: {names(group.checks, 160) or 'the run'}"
    return [head, *quoted(said, room=2), *as_lines(explain_blocked_group(group))]


def _entry(lines: list[str], limit: int) -> str:
    """A title and its indented lines, within `limit` bytes. Long lines get shorter before any is dropped."""
    head, *body = lines
    for width in (limit, 240, 160, 110):
        body = [line[: len(line) - len(line.lstrip())] + clip(line, width) for line in body]
        entry = "\n  ".join([head, *body])
        if _size(entry) <= limit:
            return entry
    kept = len(body)
    while kept and _size(entry) > limit:
        kept -= 1
        entry = "\n  ".join([head, *body[:kept], f"left out: {plural(len(body) - kept, 'more line')}"])
    return entry
