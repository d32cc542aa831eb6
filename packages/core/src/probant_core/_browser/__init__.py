"""Finds, launches, watches and settles Chromium. Import the modules themselves: most of them load Playwright."""
