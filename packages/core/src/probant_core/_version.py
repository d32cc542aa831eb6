"""The version of probant-core."""

__version__ = "0.1.0"
