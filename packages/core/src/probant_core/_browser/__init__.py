"""Starts a browser, acts on its pages, reads them, waits for them and records what they do.

`user_session.UserSession` is the way in. Import the modules themselves: most of them load Playwright.
"""
