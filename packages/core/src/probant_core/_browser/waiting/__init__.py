"""Waiting for a page to settle."""
