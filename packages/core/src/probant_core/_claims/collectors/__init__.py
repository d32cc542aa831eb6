"""Collectors, which gather evidence while a claim runs."""
