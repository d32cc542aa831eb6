"""Trying again. The SDKs' own retries are off: they miss errors inside a 200, and wait on those that cannot heal."""

import asyncio
import random
from collections.abc import Awaitable, Callable
from typing import TypeVar

from probant_agent.models.errors import ModelError
from probant_core.members import BlockedError

FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 60

T = TypeVar("T")


async def persist(attempt: Callable[[], Awaitable[T]]) -> T:
    """Attempts it for as long as its errors are worth it, and then raises `BlockedError`."""
    tries = 0
    while True:
        tries += 1
        try:
            return await attempt()
        except ModelError as error:
            cause, reason, remedy, worth, wait = error.cause, error.reason, error.remedy, error.tries, error.wait
        # Raised out here so that it has no link to the SDK's error, whose request holds the key.
        if tries >= worth:
            raise BlockedError(cause, f"{reason} It was tried {tries} times." if tries > 1 else reason, remedy)
        if wait is None:
            wait = FIRST_WAIT_S * 2 ** (tries - 1) * random.uniform(0.75, 1)
        if wait > LONGEST_WAIT_S:
            raise BlockedError(cause, f"{reason} It asked for a wait of {wait:.0f} s.", remedy)
        await asyncio.sleep(wait)
