"""Runs one claim on one page, and reads its failure as the short report words it."""

import pytest


@pytest.fixture
def on(claim, site, no_video):
    """Opens a page with this HTML and takes the steps. Gives "" if the claim passes, and else why not."""

    def run(html, *steps, keys=""):
        site["/page"] = html
        return _failure(claim("\n".join(f"- {step}" for step in ("goto: /page", *steps)), keys))

    return run


@pytest.fixture
def without_page(claim, no_video):
    """The same for steps that open no page of their own."""
    return lambda *steps, keys="": _failure(claim("\n".join(f"- {step}" for step in steps), keys))


def _failure(result):
    if result.status == "passed":
        return ""
    failed = [step for step in result.detail.steps if step.mismatch] if result.detail else []
    if not failed:
        return f"{result.status}: {result.reason}"
    step, why = failed[0], failed[0].mismatch
    compared = why.expected and f"expected {why.expected}" + (f", got {why.actual}" if why.actual else "")
    near = why.near and f"near: {' | '.join(why.near)}"
    return f"{step.text} -> " + "; ".join(filter(None, (why.message, compared, near)))
