"""Loads each of the other members through its entry point, when it is first needed."""

from importlib import metadata
from typing import Any, cast

from probant_core._errors import NoModelError
from probant_core._plugins.installation import how_to_install
from probant_core.ports import AgentBackend, KeyStore, Preferences, Server


class MissingMemberError(NoModelError):
    """A member is not installed, or cannot be imported."""


def key_store() -> KeyStore:
    """The store of model keys: the environment, and then the keychain."""
    return cast("KeyStore", _load("credentials", "keys"))


def preferences() -> Preferences:
    """The user's own provider, model and model URL."""
    return cast("Preferences", _load("credentials", "preferences"))


def agent_backend() -> AgentBackend:
    """The backend that runs agent checks."""
    return cast("AgentBackend", _load("agent", "agent"))


def mcp_server() -> Server:
    """The server that `probant mcp` starts."""
    return cast("Server", _load("mcp", "server"))


def _load(member: str, name: str) -> Any:
    """Instantiates an entry point. With both the bundle and its members installed there are two, and either does."""
    entry = next(iter(metadata.entry_points(group="probant", name=name)), None)
    if entry is None:
        raise MissingMemberError(f"probant-{member} is not installed. {how_to_install(member)}")
    try:
        return entry.load()()
    except ImportError as error:
        raise MissingMemberError(f"probant-{member} cannot be loaded ({error}). {how_to_install(member)}") from None
