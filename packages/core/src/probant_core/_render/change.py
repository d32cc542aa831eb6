"""What base and head together show, and what looks different, worded once for every report."""

from collections import Counter
from dataclasses import dataclass
from typing import Final, Literal

from probant_core._render import logs
from probant_core._render.claim import step_name
from probant_core._render.summary import STATUS_WORDS, plural, worst_first
from probant_core._schema.manifest import Against, BaseResult, CheckResult, ClaimDetail, Manifest, Status

Label = Literal["regressed", "proves", "no proof", "still failing", "unknown", "holds"]

_TONES: Final[dict[Label, Status]] = {
    "regressed": "failed",
    "proves": "passed",
    "no proof": "blocked",
    "still failing": "failed",
    "unknown": "blocked",
    "holds": "not_tested",
}
"""The status whose colour each label takes, in the order in which reports show them."""

_PLAIN_HOLDS: Final = 3


@dataclass(frozen=True)
class Reading:
    """One row of the table of labels. `why` is the reason for it, in the app's own words."""

    check: CheckResult
    label: Label
    says: str
    why: str = ""

    @property
    def is_plain(self) -> bool:
        """Whether it is an old check that still holds, which is no news."""
        return self.label == "holds" and not (self.check.base and self.check.base.new)

    @property
    def tone(self) -> Status:
        """The status whose colour it takes."""
        return "blocked" if self.label == "holds" and not self.is_plain else _TONES[self.label]

    @property
    def sentence(self) -> str:
        """What it says, and why."""
        return f"{self.says}: {self.why}" if self.why else f"{self.says}."

    def output(self, limit: int) -> list[str]:
        """The last lines that the base's command printed."""
        return logs.ending(self.check.base.output, limit).lines if self.check.base else []


def reading(check: CheckResult) -> Reading | None:
    """How to read a check's label, if it has one."""
    base = check.base or BaseResult(status="not_tested")
    match check.change:
        case "regressed":
            return Reading(check, "regressed", "The change broke it", check.reason or "")
        case "proves" if base.only_missing:
            return Reading(check, "no proof", "It failed before only because a file or command was missing")
        case "proves":
            return Reading(check, "proves", "It failed before the change", base.reason or "")
        case "still_failing":
            return Reading(check, "still failing", "It was broken already", base.reason or "")
        case "holds" if base.new:
            return Reading(check, "holds", "New, but it passes on the base too, so it does not exercise the change")
        case "holds":
            return Reading(check, "holds", "Still true")
        case "unknown":
            return _unknown(check, base)
    return None


def _unknown(check: CheckResult, base: BaseResult) -> Reading:
    if check.status in ("blocked", "not_tested"):
        return Reading(check, "unknown", f"It was {STATUS_WORDS[check.status]} with the change", check.reason or "")
    if base.status in ("blocked", "not_tested"):
        return Reading(check, "unknown", f"It was {STATUS_WORDS[base.status]} on the base", base.reason or "")
    return Reading(check, "unknown", "The two runs cannot be compared", base.reason or "")


def readings(manifest: Manifest) -> list[Reading]:
    """Of every check that has a label, what matters most first."""
    found = filter(None, map(reading, worst_first(manifest)))
    return sorted(found, key=lambda each: (list(_TONES).index(each.label), each.is_plain))


def table(manifest: Manifest, plain_holds: int = _PLAIN_HOLDS) -> tuple[list[Reading], list[Reading]]:
    """The rows to show, and those to fold: plain `holds` if they are many, and `unknown` for want of a base."""
    rows = readings(manifest)
    if manifest.against and manifest.against.blocker:
        dull = [row for row in rows if row.label == "unknown"]
    else:
        dull = [row for row in rows if row.is_plain]
        dull = dull if len(dull) > plain_holds else []
    ids = {row.check.id for row in dull}
    return [row for row in rows if row.check.id not in ids], dull


def folded(rows: list[Reading]) -> str:
    """What stands for the rows that a table folds."""
    checks = plural(len(rows), "check")
    if rows[0].label == "holds":
        return f"{checks} passed before the change and after it"
    return f"{checks} could not be compared"


def tally(manifest: Manifest) -> str:
    """Such as `1 regressed, 2 prove the change, 9 hold`. It says so when nothing proves the change."""
    counts = Counter(row.label for row in readings(manifest))
    return ", ".join(_counted(label, counts[label]) for label in _TONES if counts[label] or label == "proves")


def _counted(label: Label, count: int) -> str:
    one = count == 1
    words = {
        "proves": "proves the change" if one else "prove the change",
        "no proof": "is no proof" if one else "are no proof",
        "holds": "holds" if one else "hold",
    }
    return f"{count:,} {words.get(label, label)}" if count else "nothing proves the change"


def base_name(against: Against) -> str:
    """Such as `main (9d8c7b6)`, or a URL."""
    commit = (against.commit or "")[:7]
    name = against.ref or against.url or commit or "the base"
    return name if name.startswith(commit) else f"{name} ({commit})"


def is_paired(check: CheckResult) -> bool:
    """Whether its base and head are worth seeing side by side."""
    if check.change in ("regressed", "proves"):
        return check.base is not None
    return check.change == "still_failing" and bool(check.base and check.base.frame)


def looks_different(manifest: Manifest) -> list[CheckResult]:
    """The checks with a visual change, the largest first."""
    checks = (check for check in worst_first(manifest) if check.visual)
    return sorted(checks, key=lambda check: -check.visual.share if check.visual else 0)


def _percent(share: float) -> str:
    """With at least two digits that count."""
    decimals = next((places for places in range(1, 6) if share * 10 ** (places + 1) >= 1), 1)
    return f"{share:.{decimals}%}"


def difference(check: CheckResult, *, with_text: bool = True) -> str:
    """Such as `4.2% of pixels at step 3, click {text: Add}`, or nothing if it looks the same."""
    if not (visual := check.visual):
        return ""
    steps = check.detail.steps if isinstance(check.detail, ClaimDetail) else ()
    share = f"{_percent(visual.share)} of pixels"
    if not 0 <= visual.step < len(steps):
        return share
    step = steps[visual.step]
    return f"{share} at {step_name(step)}{f', {step.text}' if with_text else ''}"
