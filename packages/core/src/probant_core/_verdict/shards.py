"""Whether some runs are all the shards of one, and nothing else."""

from collections import Counter
from collections.abc import Iterable, Mapping

from probant_core._schema.manifest import CheckResult, Manifest

_WORST_FIRST = ("failed", "blocked", "passed", "not_tested")
_KINDS = ("claim", "test", "agent")


def group_shards(runs: Mapping[str, Manifest]) -> tuple[dict[str, Manifest], list[str]]:
    """The shards that belong together, in order, and a sentence for each that is foreign, repeated or missing."""
    problems = [f"{name} is not a shard." for name, run in runs.items() if run.shard is None]
    identities = Counter(_identity(run) for run in runs.values() if run.shard)
    if not identities:
        return {}, problems
    ((identity, _),) = identities.most_common(1)
    names: dict[int, str] = {}
    for name, run in runs.items():
        if run.shard is None:
            continue
        shard = f"Shard {run.shard.index}/{run.shard.total}"
        if differences := [
            what for (what, own), (_, usual) in zip(_identity(run), identity, strict=True) if own != usual
        ]:
            problems.append(f"{shard} in {name} has another {differences[0]} than the rest.")
        elif (first := names.setdefault(run.shard.index, name)) != name:
            problems.append(f"{shard} is there twice, in {first} and in {name}.")
    total = int(dict(identity)["number of shards"])
    if missing := [f"{index}/{total}" for index in range(1, total + 1) if index not in names]:
        more = " and more" if len(missing) > 20 else ""
        problems.append(f"Shard {', '.join(missing[:20])}{more} is missing.")
    return {name: runs[name] for _, name in sorted(names.items())}, problems


def _identity(run: Manifest) -> tuple[tuple[str, str], ...]:
    """What the shards of one run have in common, each with its name for a message."""
    assert run.shard is not None
    return (
        ("commit", run.checkout.commit if run.checkout else ""),
        ("number of shards", str(run.shard.total)),
        ("plan or selection of checks", run.shard.digest),
        ("base", (run.against.commit or run.against.url or "") if run.against else ""),
    )


def merged_checks(checks: Iterable[CheckResult]) -> list[CheckResult]:
    """The shards' checks as one run would list them. The setup runs in every shard, and its worst result stands."""
    chosen: dict[str, CheckResult] = {}
    for check in sorted(checks, key=lambda check: _WORST_FIRST.index(check.status)):
        chosen.setdefault(check.id, check)

    def place(check: CheckResult) -> tuple[bool, int, str, int, str]:
        file, line = (check.source.file, check.source.line) if check.source else ("", 0)
        return check.setup is None, _KINDS.index(check.kind), file, line, check.id

    return sorted(chosen.values(), key=place)
