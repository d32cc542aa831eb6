"""What a fake model sees and what it may do, in no provider's format.

A turn is a text, a list of `(tool, arguments)` calls, `Calls`, or a `Mishap`. Arguments may be text, sent as it is.
"""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Conversation:
    system: str = ""
    tools: list = field(default_factory=list)
    """The names of the tools on offer."""
    said: list = field(default_factory=list)
    """What the user said: the task, and then any nudges."""
    answers: list = field(default_factory=list)
    """For each of the model's replies so far, the texts of its calls' results."""

    @property
    def task(self):
        return self.said[0]

    @property
    def turn(self):
        """How many replies the model has made."""
        return len(self.answers)

    @property
    def results(self):
        """The results of the latest reply's calls."""
        return self.answers[-1] if self.answers else []

    @property
    def all_results(self):
        return [text for results in self.answers for text in results]


@dataclass
class Calls:
    """Calls with chosen ids, where None leaves one out."""

    calls: list
    ids: list


class Mishap:
    """A turn that adds nothing to the conversation."""


@dataclass
class Status(Mishap):
    """An HTTP error in the provider's format. The default header keeps a retry from waiting."""

    status: int
    message: str = "Something went wrong."
    code: str | None = None
    headers: dict = field(default_factory=lambda: {"Retry-After": "0"})


@dataclass
class ErrorIn200(Mishap):
    status: int = 502
    message: str = "The model went down."


@dataclass
class Raw(Mishap):
    """A body sent as it is, such as HTML or cut-off JSON."""

    body: str
    content_type: str = "application/json"
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Refusal(Mishap):
    text: str = "I cannot help with that."


@dataclass
class CutOff(Mishap):
    """A reply that hit the cap on output, after these calls."""

    calls: list = field(default_factory=list)


class HangUp(Mishap):
    """Closes the connection with no answer."""


class Stall(Mishap):
    """Says nothing until the fake is closed."""


class Listed:
    """Plays a list from the top for each conversation, so that one list serves many checks."""

    def __init__(self, turns):
        self._turns = list(turns)
        self._mishaps = Counter()

    def __call__(self, conversation):
        starts = [0, *(n + 1 for n, turn in enumerate(self._turns) if not isinstance(turn, Mishap))]
        place = (conversation.task, conversation.turn)
        index = starts[conversation.turn] + self._mishaps[place] if conversation.turn < len(starts) else None
        if index is None or index >= len(self._turns):
            return "I have nothing more to do."
        turn = self._turns[index]
        self._mishaps[place] = self._mishaps[place] + 1 if isinstance(turn, Mishap) else 0
        return turn
