"""Writes claims as a Playwright Test file."""

from probant_core._export.file import Export, export_claims

__all__ = ["Export", "export_claims"]
