"""Model keys and the user's preferences, for probant."""

__version__ = "0.1.0"
