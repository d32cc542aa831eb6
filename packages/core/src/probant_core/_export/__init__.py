"""Writes claims as a Playwright Test file."""
