"""A conversation in no provider's format, and what an adapter does with one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Protocol

from probant_agent.models.endpoint import Endpoint
from probant_core.members import Usage
from probant_core.ports import Reply

Json = dict[str, Any]
UsageListener = Callable[[Usage], None]


class ToolSpec(Protocol):
    """A tool as it is described to a model."""

    @property
    def name(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def schema(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class ToolCall:
    """A call as the model made it. Arguments that came as text may not be JSON."""

    id: str
    tool: str
    arguments: Mapping[str, Any] | str


@dataclass(frozen=True)
class UserMessage:
    """A message to the model: the task, or a reminder to call a tool."""

    text: str


@dataclass(frozen=True)
class AssistantMessage:
    """A model's whole reply."""

    text: str
    calls: Sequence[ToolCall]
    echo: Sequence[Json]
    """The reply in the provider's own format, thinking included, to be sent back as it is."""


@dataclass(frozen=True)
class ToolResults:
    """The reply to every call of an answer, by the call's id."""

    replies: Mapping[str, Reply]


Message = UserMessage | AssistantMessage | ToolResults


@dataclass(frozen=True)
class Conversation:
    """A check's exchange with a model. It only grows: an edit loses the provider's cache, and some refuse one."""

    system: str
    tools: Sequence[ToolSpec]
    messages: list[Message] = field(default_factory=list)


class CallIds:
    """Keeps a conversation's call ids unique, since some servers repeat them or give none."""

    def __init__(self, conversation: Conversation) -> None:
        answers = (message for message in conversation.messages if isinstance(message, AssistantMessage))
        self._taken = {call.id for answer in answers for call in answer.calls}
        # Nine letters and digits, which is the only shape that Mistral's templates take.
        self._spare: Iterator[str] = (f"call{n:05}" for n in count(1))

    def take(self, offered: object) -> str:
        """The server's id if it is usable and unused, or else a new one."""
        while not isinstance(offered, str) or not offered or offered in self._taken:
            offered = next(self._spare)
        self._taken.add(offered)
        return offered


class Model(Protocol):
    """The adapter for one API. It holds no conversation, tries each request once, and raises `ModelError`."""

    endpoint: Endpoint

    async def ask(self, conversation: Conversation, on_usage: UsageListener) -> AssistantMessage:
        """Asks for the next reply. `on_usage` gets its cost, even if the reply then proves to be of no use."""

    async def ids(self) -> list[str]:
        """The ids of the models on offer."""

    async def close(self) -> None:
        """Closes its connections."""
