"""Names the variables that hold model keys, and keeps them from child processes."""

import os
from collections.abc import Mapping
from typing import Final

KEY_VARIABLES: Final[Mapping[str, str]] = {
    "anthropic": "ANTHROPIC_API_KEY",
    "openai": "OPENAI_API_KEY",
    "openrouter": "OPENROUTER_API_KEY",
    "local": "PROBANT_LOCAL_API_KEY",
}
"""Each provider, and the variable that holds its key. `local` needs none."""

KEY_NAMES: Final = (*KEY_VARIABLES.values(), "ANTHROPIC_AUTH_TOKEN")


def environment_without_keys() -> dict[str, str]:
    """Our environment without the model keys, for a child."""
    return {name: value for name, value in os.environ.items() if name not in KEY_NAMES}
