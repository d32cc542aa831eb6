from support.one_page import on, without_page  # noqa: F401 - fixtures
