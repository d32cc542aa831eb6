"""Reads a claim's failure as the short report words it."""


def describe_failure(result):
    """The first failed step and why it failed, or "" for a pass."""
    if result.status == "passed":
        return ""
    failed = [step for step in result.detail.steps if step.mismatch] if result.detail else []
    if not failed:
        return f"{result.status}: {result.reason}"
    step, why = failed[0], failed[0].mismatch
    compared = why.expected and f"expected {why.expected}" + (f", got {why.actual}" if why.actual else "")
    near = why.near and f"near: {' | '.join(why.near)}"
    return f"{step.text} -> " + "; ".join(filter(None, (why.message, compared, near)))
