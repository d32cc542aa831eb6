"""Comparing a run with the same checks on the base of the change."""
