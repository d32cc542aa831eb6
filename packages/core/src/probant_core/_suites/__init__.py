"""Runs a project's own Playwright tests, and sorts out what their verdicts are about."""
