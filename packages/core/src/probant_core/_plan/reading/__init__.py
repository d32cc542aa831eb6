"""Parses a hand-written YAML or JSON file and reports its mistakes. Nothing here knows what a plan is."""
