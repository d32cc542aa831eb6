"""Hiding secrets in text, records and files."""

from probant_core._redaction.redactor import MASK, Redactor

__all__ = ["MASK", "Redactor"]
