"""Core's way to the other members: loading them, choosing a model, and where this copy was installed from."""

from probant_core._plugins.installation import origin
from probant_core._plugins.loading import agent_backend, key_store, mcp_server, preferences
from probant_core._plugins.model_choice import choose_model, list_models

__all__ = ["agent_backend", "choose_model", "key_store", "list_models", "mcp_server", "origin", "preferences"]
