"""Puts a claim's failure into one line, much as the short report does."""


def describe_failure(result):
    """The first failed step and why it failed, or "" for a pass."""
    if result.status == "passed":
        return ""
    failed = [step for step in result.detail.steps if step.mismatch] if result.detail else []
    if not failed:
        return f"{result.status}: {result.reason}"
    return f"{failed[0].text} -> {describe_mismatch(failed[0].mismatch)}"


def describe_mismatch(mismatch):
    """What a failed step found, without the step's own text."""
    parts = [mismatch.message] if mismatch.message else []
    if mismatch.expected and mismatch.actual:
        parts.append(f"expected {mismatch.expected}, got {mismatch.actual}")
    elif mismatch.expected:
        parts.append(f"expected {mismatch.expected}")
    if mismatch.near:
        parts.append(f"near: {' | '.join(mismatch.near)}")
    return "; ".join(parts)
