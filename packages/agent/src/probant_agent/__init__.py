"""Agent checks for probant: the tools, the evidence rules and the model adapters."""

__version__ = "0.1.0"
