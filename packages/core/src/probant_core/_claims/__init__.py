"""The runner of a plan's claims. Playwright is imported only once a claim needs a page."""
