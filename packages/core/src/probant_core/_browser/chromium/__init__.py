"""Starting and driving Chromium. Every DevTools call is made here."""
