"""Collects the sign-in that a setup's steps leave behind."""

from dataclasses import replace

from probant_core._claims.claim_context import ClaimContext
from probant_core._claims.collectors.collector import Collector
from probant_core._schema.sign_in import SignIn


class SignInCollector(Collector):
    """Reads the cookies and the storage of the first user after the last step."""

    def __init__(self, context: ClaimContext) -> None:
        self.sign_in = SignIn()
        """It stays empty if a step fails."""
        self._context = context

    async def after_last_step(self) -> None:
        user = self._context.users[None]
        if user.session:
            self.sign_in = await user.session.read_sign_in()
        else:
            self.sign_in = replace(user.began_with, cookies=user.cookies)
