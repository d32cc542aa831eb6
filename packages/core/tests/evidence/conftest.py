from support.chromium import chromium  # noqa: F401 - a fixture
