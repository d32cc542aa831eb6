"""The entry point through which core runs or hosts agent checks."""

import asyncio
from dataclasses import replace

from probant_agent import prompt
from probant_agent.model_loop import ModelClientLoop
from probant_agent.models import connect
from probant_agent.models.retry import with_retries
from probant_agent.tool_session import CheckToolSession
from probant_agent.tools import TOOLS
from probant_core import UsageError
from probant_core.members import AgentCheck, BlockedError
from probant_core.ports import AgentPage, ModelChoice, ModelLoop, ToolSession

LISTING_TIMEOUT_S = 20


class Backend:
    """Implements core's `AgentBackend`. Only `model_loop` and `models` load an SDK."""

    def tool_session(self, check: AgentCheck, page: AgentPage, *, max_steps: int) -> ToolSession:
        """Starts the tool session of one agent check."""
        return CheckToolSession(check, page, max_steps=max_steps)

    def tool_guide(self) -> str:
        """The tools, their arguments and the rules, for a caller that makes the tool calls itself."""
        return prompt.tool_guide()

    def model_loop(self, choice: ModelChoice) -> ModelLoop:
        """A loop for the chosen model, which makes no request yet. Raises `UsageError` for an unusable choice."""
        return ModelClientLoop(connect(choice), prompt.SYSTEM, TOOLS)

    async def models(self, choice: ModelChoice) -> list[str]:
        """The ids that the provider offers now, or `UsageError`."""
        model = connect(replace(choice, model=""))
        try:
            async with asyncio.timeout(LISTING_TIMEOUT_S):
                return list(dict.fromkeys(await with_retries(model.ids)))
        except BlockedError as error:
            raise UsageError(str(error)) from None
        except TimeoutError:
            reason = f"{model.endpoint.name} did not list its models within {LISTING_TIMEOUT_S} s."
            raise UsageError(f"{reason} Check the address, or try again later.") from None
        finally:
            await model.close()
