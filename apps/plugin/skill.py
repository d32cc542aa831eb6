"""Writes the plugin's skill from the guide: `uv run apps/plugin/skill.py`."""

from importlib.resources import files
from pathlib import Path

PATH = Path(__file__).parent / "skills" / "probant" / "SKILL.md"
FRONT_MATTER = """\
---
name: probant
description: >-
  Show that a change to a web app works, by writing claims and running them in a real browser with probant. Use it
  when building or fixing what a web app does, before saying that the work is done, and in any project that has a
  .probant or .provepr folder.
---

"""
# The guide without its list of steps, so that a new step changes nothing here. It points to `probant docs` for them.
TEXT = FRONT_MATTER + files("probant_core._scaffold").joinpath("guide.md").read_text(encoding="utf-8")

if __name__ == "__main__":
    PATH.write_text(TEXT, encoding="utf-8", newline="\n")
