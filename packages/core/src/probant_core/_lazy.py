"""Lets a package load each of its names when it is first used."""

from collections.abc import Callable, Mapping
from importlib import import_module


def lazy_names(
    package: dict[str, object], homes: Mapping[str, tuple[str, ...]]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` for a package's globals. `homes` has the names in each module of core."""
    home_of = {name: home for home, names in homes.items() for name in names}

    def get(name: str) -> object:
        if name not in home_of:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        package[name] = getattr(import_module(f"probant_core.{home_of[name]}"), name)
        return package[name]

    def listed() -> list[str]:
        return [*home_of, *(name for name in package if name.startswith("__"))]

    return get, listed
