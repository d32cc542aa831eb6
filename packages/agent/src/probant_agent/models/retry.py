"""Retries of failed requests. The SDKs' own are off: they miss errors inside a 200, and retry permanent ones."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from probant_agent.models.errors import ModelError
from probant_core.members import BlockedError

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 60

T = TypeVar("T")


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    """Calls `attempt` until it works or its error allows no more tries, and then raises `BlockedError`."""
    tries = 0
    while True:
        tries += 1
        try:
            return await attempt()
        except ModelError as error:
            failure = error
        # Raised out here so that it has no link to the SDK's error, whose request holds the key.
        if tries >= failure.tries:
            reason = f"{failure.reason} It was tried {tries} times." if tries > 1 else failure.reason
            raise BlockedError(failure.cause, reason, failure.remedy)
        wait = failure.wait
        if wait is None:
            wait = FIRST_WAIT_S * 2 ** (tries - 1) * random.uniform(0.75, 1)
        if wait > LONGEST_WAIT_S:
            raise BlockedError(failure.cause, f"{failure.reason} It asked for a wait of {wait:.0f} s.", failure.remedy)
        await asyncio.sleep(wait)
