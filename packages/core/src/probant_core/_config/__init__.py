"""Resolves a plan, the options and the environment into a run's frozen configuration."""
