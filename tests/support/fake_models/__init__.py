"""Loopback servers that speak each provider's wire format, follow a script, and refuse what the real one refuses.

    with fake_model("anthropic", [[("click", {...}), ("assert", {...})], "Some words", Status(529)]) as fake:
        ...  # fake.env, fake.options, fake.requests, fake.input_tokens

A script is a list of turns, or a function from the `Conversation` so far to the next turn.
"""

from support.fake_models.script import Calls, Conversation, CutOff, ErrorIn200, HangUp, Raw, Refusal, Stall, Status
from support.fake_models.server import PROVIDERS, FakeModel, fake_model

__all__ = [
    "PROVIDERS",
    "Calls",
    "Conversation",
    "CutOff",
    "ErrorIn200",
    "FakeModel",
    "HangUp",
    "Raw",
    "Refusal",
    "Stall",
    "Status",
    "fake_model",
]
