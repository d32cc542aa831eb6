"""Adds a claim to a plan file without disturbing the rest of it."""
