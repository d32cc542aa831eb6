"""`--compare` and `--save-baseline`, once a run's stills have been taken."""

from collections.abc import Callable, Sequence

from probant_core._config.run_config import RunConfig
from probant_core._evidence import Spool
from probant_core._schema.manifest import Blocker, CheckResult, Manifest, VisualChange
from probant_core._visual import Album, ClaimScreenshots, pairs
from probant_core._visual.baseline import Baseline, UnreadableError
from probant_core._visual.pixels import difference, share_covered

_MOSTLY = 0.9
_AGAIN = "Run with --save-baseline."


def compared(manifest: Manifest, album: Album, base: Album | None, config: RunConfig, spool: Spool) -> Manifest:
    """The manifest with its visual changes. Without the stills of a `base`, the baseline's are used."""
    load = Baseline(config.plan.root).load if base is None else base.get
    gaps: dict[str, list[str]] = {}

    def compare(check: CheckResult) -> CheckResult:
        reel = _reel_of(check, album)
        if reel is None or check.status == "blocked" or (base is not None and check.change == "unknown"):
            return check
        change, gap = _compare(check, reel, load, spool, saved=base is None)
        if gap:
            gaps.setdefault(gap, []).append(check.id)
        return check.model_copy(update={"visual": change})

    checks = tuple(map(compare, manifest.checks))
    warnings = [f"The look of {_listed(ids)} {gap}" for gap, ids in gaps.items()]
    if not any(_reel_of(check, album) for check in checks):
        warnings.append("--compare had nothing to compare, since no claim showed a page.")
    return manifest.model_copy(update={"checks": checks, "warnings": (*manifest.warnings, *warnings)})


def _compare(
    check: CheckResult,
    reel: ClaimScreenshots,
    load: Callable[[str], ClaimScreenshots | None],
    spool: Spool,
    *,
    saved: bool,
) -> tuple[VisualChange | None, str | None]:
    """The first change, or else what kept the comparison from being whole."""
    try:
        if (before := load(check.id)) is None:
            return None, f"was not compared: there is no baseline. {_AGAIN}"
        shared, raced = list(pairs(before, reel)), False
        for old, new in shared:
            pictures = {"before": old.file.read_bytes(), "after": new.file.read_bytes()}
            found = difference(pictures["before"], pictures["after"], (*old.ignored, *new.ignored))
            if found and old.raced(new):
                raced = True
            elif found:
                pictures["diff"] = found.picture
                paths = {name: spool.put(check.id, f"look-{name}.png", "frame", png) for name, png in pictures.items()}
                return VisualChange(step=new.step, share=found.share, **paths), None
    except (UnreadableError, OSError, SyntaxError):  # Pillow raises the last for some broken files.
        return None, f"was not compared: the baseline is damaged, or from another release. {_AGAIN}"
    if raced:
        return None, "was not wholly compared: a timer, such as a toast's, had fired in one run and not in the other."
    both_passed = check.status == "passed" and (saved or (check.base is not None and check.base.status == "passed"))
    return None, _gap(before, reel, both_passed=both_passed)


def _gap(before: ClaimScreenshots, after: ClaimScreenshots, *, both_passed: bool) -> str | None:
    shared, size = list(pairs(before, after)), (after.screen.width, after.screen.height)
    if trouble := after.trouble or before.trouble:
        return f"was not wholly compared, since a picture could not be taken: {trouble}"
    if before.screen != after.screen:
        return f"was not compared: the viewport has changed. {_AGAIN}"
    if before.trail != after.trail:
        return f"was compared only while the steps are the same as the baseline's. {_AGAIN}"
    if both_passed and not shared:
        return "was not compared: the two runs have no picture of the same moment."
    if any(share_covered(size, (*old.ignored, *new.ignored)) > _MOSTLY for old, new in shared):
        return "was hardly compared: a mask, a video or an animated image covers the page."
    return None


def with_baseline_saved(manifest: Manifest, album: Album, config: RunConfig) -> Manifest:
    """Saves the stills of the claims that passed. The others keep the baseline that they had."""
    baseline = Baseline(config.plan.root)
    left: list[str] = []
    warnings: list[str] = []
    try:
        for check in manifest.checks:
            if (reel := _reel_of(check, album)) and check.status == "passed" and not reel.trouble:
                baseline.save(check.id, reel)
            elif reel and check.status == "passed":
                warnings.append(f"No baseline was saved for {check.id}: a picture could not be taken: {reel.trouble}")
            elif check.id in album and check.status != "passed":
                left.append(check.id)
        if not config.options.only:
            baseline.keep_only(config.claim_ids)
    except OSError as error:
        reason = f"The baseline could not be written to {baseline.folder}: {error.strerror or error}."
        blocker = Blocker(cause="no_baseline", reason=reason, remedy="Make that a folder you can write to.")
        return manifest.model_copy(update={"blocker": manifest.blocker or blocker})
    if left:
        warnings.append(f"No baseline was saved for {_listed(left)}, which did not pass.")
    elif not any(_reel_of(check, album) for check in manifest.checks):
        warnings.append("No baseline was saved, since no claim showed a page.")
    return manifest.model_copy(update={"warnings": (*manifest.warnings, *warnings)})


def _reel_of(check: CheckResult, album: Album) -> ClaimScreenshots | None:
    reel = album.get(check.id) if check.kind == "claim" else None
    return reel if reel and (reel.stills or reel.trouble) else None


def _listed(ids: Sequence[str]) -> str:
    return ", ".join(ids[:3]) + (f" and {len(ids) - 3} more" if len(ids) > 3 else "")
