"""Reads a YAML or JSON file that a person wrote, and words its mistakes. Nothing here knows what a plan is."""
