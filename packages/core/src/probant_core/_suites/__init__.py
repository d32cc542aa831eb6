"""Runs a project's own Playwright tests, and tells real failures from those that say nothing about the app."""
