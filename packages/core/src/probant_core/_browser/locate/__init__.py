"""Finding elements and reading the page."""
