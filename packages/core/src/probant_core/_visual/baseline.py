"""The screenshots that `--save-baseline` keeps: a folder a claim, with an index and a PNG for each."""

import shutil
import uuid
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Final, Literal

from pydantic import Field

from probant_core._process import removed_afterwards
from probant_core._schema.base import Record
from probant_core._schema.viewport import Screen
from probant_core._visual.screenshots import ClaimScreenshots, Screenshot

_PREFIX: Final = "claim-"
_INDEX: Final = "index.json"

_Edge = Annotated[int, Field(ge=0, le=100_000)]


class _Entry(Record):
    step: int
    through: int
    ignored: tuple[tuple[_Edge, _Edge, _Edge, _Edge], ...]
    timers: tuple[int, int]


class _Index(Record):
    format: Literal[1]
    screen: Screen
    steps: tuple[str, ...]
    stills: tuple[_Entry, ...]


class Baseline:
    """`.probant/baseline/` of a project."""

    def __init__(self, root: Path) -> None:
        self.folder = root / ".probant" / "baseline"

    def load(self, claim_id: str) -> ClaimScreenshots | None:
        """None if the claim has none. Raises `OSError`, or `ValidationError` if it is damaged or of another release."""
        if not (folder := self._folder_of(claim_id)).exists():
            return None
        index = _Index.model_validate_json((folder / _INDEX).read_bytes())
        screenshots = [Screenshot(e.step, e.through, folder / _name(e.step), e.ignored, e.timers) for e in index.stills]
        return ClaimScreenshots(index.screen, index.steps, screenshots)

    def save(self, claim_id: str, shots: ClaimScreenshots) -> None:
        """Replaces the claim's screenshots, whole or not at all. Raises `OSError`."""
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / ".gitignore").write_bytes(b"*\n")
        entries = tuple(_Entry.model_validate(each, from_attributes=True) for each in shots.screenshots)
        index = _Index(format=1, screen=shots.screen, steps=shots.step_digests, stills=entries)
        with removed_afterwards(self.folder / f".{uuid.uuid4().hex}") as scratch:
            (new := scratch / "new").mkdir(parents=True)
            for screenshot in shots.screenshots:
                shutil.copyfile(screenshot.file, new / _name(screenshot.step))
            (new / _INDEX).write_bytes(index.model_dump_json().encode())
            with suppress(FileNotFoundError):
                self._folder_of(claim_id).rename(scratch / "old")
            new.rename(self._folder_of(claim_id))

    def keep_only(self, claim_ids: Iterable[str]) -> None:
        """Drops the screenshots of every other claim."""
        kept = set(map(self._folder_of, claim_ids))
        for folder in self.folder.glob(f"{_PREFIX}*"):
            if folder not in kept and (folder / _INDEX).is_file():
                shutil.rmtree(folder, ignore_errors=True)

    def _folder_of(self, claim_id: str) -> Path:
        """With a prefix, since Windows has no folder called `con` or `aux`."""
        return self.folder / f"{_PREFIX}{claim_id.lower()}"


def _name(step: int) -> str:
    return f"{step + 1:02}.png"
