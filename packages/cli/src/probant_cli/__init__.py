"""The probant command: a thin shell over `probant_core`."""

__version__ = "0.1.0"
