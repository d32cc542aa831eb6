"""Collects the sign-in that a setup's steps leave behind."""

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.collectors.collector import Collector
from probant_core._schema.sign_in import SignIn


class SignInCollector(Collector):
    """Reads the cookies and the storage after the last step."""

    def __init__(self, context: ClaimContext) -> None:
        self.sign_in = SignIn()
        """It stays empty if a step fails."""
        self._context = context

    async def after_last_step(self) -> None:
        self.sign_in = await self._context.read_sign_in()
