"""The size and kind of screen that a claim runs on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Screen:
    """In CSS pixels. A phone has touch, and honours `<meta name="viewport">`."""

    width: int
    height: int
    phone: bool = False


DESKTOP = Screen(1280, 720)
MOBILE = Screen(390, 844, phone=True)
