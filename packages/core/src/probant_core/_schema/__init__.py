"""Typed values that cross layers: results, options and progress events."""
