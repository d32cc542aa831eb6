"""The two files between probant and its plugin: settings in, and a journal out."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

SETTINGS: dict[str, Any] = json.loads(Path(os.environ["PROBANT_PYTEST_SETTINGS"]).read_text(encoding="utf-8"))

# Opened once, so that a test which fakes the file system does not cut it off.
_JOURNAL = Path(SETTINGS["journal"]).open("ab", buffering=0)  # noqa: SIM115


def emit(news: str, **fields: object) -> None:
    """Adds an entry in one write, since xdist's workers share the file."""
    _JOURNAL.write(json.dumps({"news": news, **fields}).encode() + b"\n")
