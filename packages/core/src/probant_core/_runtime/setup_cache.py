"""What the plan's setup and its users' sign-ins have left behind, for as long as the app session lasts."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from probant_core._plan import State
from probant_core._process import Child
from probant_core._schema.sign_in import SignIn
from probant_core._steps.base import PlacedStep


@dataclass
class SetupState:
    """The outcome of the plan's setup, if `user` is None, or of one user's sign-in."""

    user: str | None
    steps: Sequence[PlacedStep]
    saved: State | None
    """The saved sign-in that the steps start from."""
    sign_in: SignIn = field(default_factory=SignIn)
    captured: dict[str, str] = field(default_factory=dict)
    ready: bool = False
    """Whether the steps have passed, and nothing has ended the sign-in since."""


class SetupCache:
    """Holds each `SetupState`, and the processes that their commands left running, such as a helper service."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        """Held while a setup or a sign-in runs."""
        self._states: dict[str | None, SetupState] = {}
        self._children: dict[str | None, list[Child]] = {}

    def get(self, user: str | None, steps: Sequence[PlacedStep], saved: State | None) -> SetupState:
        """The state for these steps. It starts anew if the plan has changed them since an earlier run."""
        state = self._states.get(user)
        if state is None or state.saved != saved or not _same_steps(state.steps, steps):
            state = self._states[user] = SetupState(user, steps, saved)
        return state

    def expire_users(self) -> None:
        """Has every user sign in again, as they must once the setup has run again."""
        for state in self._states.values():
            if state.user is not None:
                state.ready = False

    def keep_children(self, user: str | None, children: Sequence[Child]) -> None:
        """Takes over the processes that a setup or a sign-in started."""
        self._children.setdefault(user, []).extend(children)

    async def stop_children(self, user: str | None) -> None:
        """Ends those of one setup or sign-in."""
        await asyncio.gather(*(child.stop() for child in self._children.pop(user, ())))

    async def close(self) -> None:
        """Ends them all."""
        await asyncio.gather(*map(self.stop_children, list(self._children)))


def _same_steps(old: Sequence[PlacedStep], new: Sequence[PlacedStep]) -> bool:
    return old is new or [placed.step for placed in old] == [placed.step for placed in new]
