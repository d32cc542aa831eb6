"""Writes the plugin's skill from the guide: `uv run apps/plugin/skill.py`."""

from pathlib import Path

from probant_core.members import guide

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

if __name__ == "__main__":
    PATH.write_text(FRONT_MATTER + guide(), encoding="utf-8", newline="\n")
