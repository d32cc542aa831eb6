"""Pure functions from what was observed to a verdict. Nothing here has a browser, a clock or a file."""
