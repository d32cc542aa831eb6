"""The guide for coding agents. It ships inside the package, so it always describes the installed version."""

from importlib.resources import files

from probant_core._steps import STEPS

_POINTER_TO_STEPS = "`probant docs` (over MCP, `get_guide`) lists every step. Read it before you write a claim."
"""The line of guide.md that the list of steps replaces. The plugin's skill is that file as it stands."""


def guide() -> str:
    """The Markdown page that teaches a coding agent to write and run claims, with an example of each step."""
    page = files("probant_core._scaffold").joinpath("guide.md").read_text(encoding="utf-8")
    examples = "".join(f"- {step.example}\n" for step in STEPS.values())
    return page.replace(_POINTER_TO_STEPS, f"One example of each:\n\n```yaml\n{examples}```")
