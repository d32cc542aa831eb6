"""The pictures of a claim, and which of them may be set against those of another run."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from probant_core._schema.locator import Locator
from probant_core._schema.viewport import Screen
from probant_core._steps.base import Step

Box = tuple[int, int, int, int]
"""Left, top, right and bottom, in the picture's pixels."""


@dataclass(frozen=True)
class Screenshot:
    """The page as an action left it, once the checks that follow it were done."""

    step: int
    """The action's index."""
    through: int
    """The index of the last step that had run."""
    file: Path
    ignored: tuple[Box, ...] = ()
    timers: tuple[int, int] = (0, 0)
    """How many long timers, such as a toast's, the page had set, and how many of them had fired."""

    def raced(self, other: "Screenshot") -> bool:
        """Whether a timer had fired in one and not yet in the other, which tells only of the machine's speed."""
        return self.timers[0] == other.timers[0] and self.timers[1] != other.timers[1]


@dataclass
class ClaimScreenshots:
    """The stills of one claim."""

    screen: Screen
    trail: tuple[str, ...]
    """A digest of each step."""
    stills: list[Screenshot] = field(default_factory=list)
    mask: tuple[Locator, ...] = ()
    trouble: str | None = None
    """Why a picture could not be taken."""


Album = dict[str, ClaimScreenshots]
"""By claim id."""


def trail_of(steps: Iterable[Step]) -> tuple[str, ...]:
    """Digests that are equal for steps that do the same. They give away no text of the plan."""
    dumps = ([step.key, step.model_dump(mode="json", exclude={"timeout"}, exclude_defaults=True)] for step in steps)
    return tuple(hashlib.sha256(json.dumps(dump, sort_keys=True).encode()).hexdigest()[:12] for dump in dumps)


def pairs(before: ClaimScreenshots, after: ClaimScreenshots) -> Iterator[tuple[Screenshot, Screenshot]]:
    """The stills that the same steps led to on the same screen, in order."""
    earlier = {still.step: still for still in before.stills} if before.screen == after.screen else {}
    for new in after.stills:
        if old := earlier.get(new.step):
            shared = min(old.through, new.through) + 1
            if before.trail[:shared] == after.trail[:shared]:
                yield old, new
