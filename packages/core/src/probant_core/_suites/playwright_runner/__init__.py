"""Runs a project's own `@playwright/test`, with a config that wraps the project's and probant's own reporter."""
