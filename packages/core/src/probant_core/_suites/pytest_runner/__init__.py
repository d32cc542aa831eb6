"""Runs a project's pytest-playwright tests, in the project's own Python."""
