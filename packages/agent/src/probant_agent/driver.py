"""The entry point through which core runs or hosts agent checks."""

import asyncio
from dataclasses import replace

from probant_agent import prompt
from probant_agent.models import connect
from probant_agent.models.retry import persist
from probant_agent.pilot import ModelPilot
from probant_agent.tools import TOOLS
from probant_agent.trial import CheckTrial
from probant_core import UsageError
from probant_core.ports import AgentCheck, BlockedError, ModelChoice, Pilot, Stage, Trial

LISTING_TIMEOUT_S = 20


class AgentDriver:
    """The `Driver` port. Only `pilot` and `models` load an SDK."""

    def trial(self, check: AgentCheck, stage: Stage, *, max_steps: int) -> Trial:
        """Starts one."""
        return CheckTrial(check, stage, max_steps=max_steps)

    def tool_guide(self) -> str:
        """The tools, their arguments and the rules, for a caller that drives a trial itself."""
        return prompt.tool_guide()

    def pilot(self, choice: ModelChoice) -> Pilot:
        """Makes no request yet. Raises `UsageError` for a choice that could never work."""
        return ModelPilot(connect(choice), prompt.SYSTEM, TOOLS)

    async def models(self, choice: ModelChoice) -> list[str]:
        """The ids that the provider offers now, or `UsageError`."""
        model = connect(replace(choice, model=""))
        try:
            async with asyncio.timeout(LISTING_TIMEOUT_S):
                return list(dict.fromkeys(await persist(model.ids)))
        except BlockedError as error:
            raise UsageError(str(error)) from None
        except TimeoutError:
            reason = f"{model.endpoint.name} did not list its models within {LISTING_TIMEOUT_S} s."
            raise UsageError(f"{reason} Check the address, or try again later.") from None
        finally:
            await model.close()
