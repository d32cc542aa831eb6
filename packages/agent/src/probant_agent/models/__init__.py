"""One adapter for each API. An SDK takes seconds to import, so only the chosen one is loaded."""

from probant_agent.models.base import Model
from probant_agent.models.endpoint import resolve_endpoint
from probant_core.ports import ModelChoice


def connect(choice: ModelChoice) -> Model:
    """The adapter for a choice, or `UsageError`. It makes no request yet."""
    endpoint = resolve_endpoint(choice)
    if choice.provider == "anthropic":
        from probant_agent.models.messages import MessagesModel

        return MessagesModel(endpoint)
    if choice.provider == "openai":
        from probant_agent.models.responses import ResponsesModel

        return ResponsesModel(endpoint)
    from probant_agent.models.chat import ChatModel

    return ChatModel(endpoint)
