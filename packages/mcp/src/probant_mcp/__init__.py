"""The MCP server: a thin shell over `probant_core`, on stdio."""

__version__ = "0.1.0"
