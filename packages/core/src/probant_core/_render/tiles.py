"""Turns frames into small pictures that share one palette and each keep to a size in bytes."""

import math
import zlib
from bisect import bisect_left
from functools import cache, partial
from pathlib import Path
from typing import Final

from PIL import Image

from probant_core._render.canvas import Colour, colours_of

_COLOURS: Final = 224
"""How many of a PNG's 256 colours are for pictures. Text and borders take the rest."""
_STEPS_DOWN: Final = ((0, 1), (30, 1), (50, 1), (80, 1), (50, 2), (70, 2), (55, 3), (60, 4), (70, 6), (90, 10))
"""Ever cheaper ways to store a picture: how far apart its colours are, and how many pixels wide each dot is."""


def load(folder: Path, frame: str, size: tuple[int, int]) -> Image.Image | None:
    """The frame scaled to fit, or None if it is missing, damaged or outside the run folder."""
    try:
        path = (folder / frame).resolve()
        if not path.is_relative_to(folder.resolve()):
            return None
        with Image.open(path, formats=("WEBP", "JPEG", "PNG")) as image:
            image.draft("RGB", size)
            picture = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    picture.thumbnail(size, Image.Resampling.HAMMING, reducing_gap=1.0)
    return picture


def with_one_palette(pictures: list[Image.Image]) -> list[Image.Image]:
    """The pictures as palette images, all with the same colours."""
    if not pictures:
        return []
    width, height = max(each.width for each in pictures), max(each.height for each in pictures)
    column = Image.new("RGB", (width, height * len(pictures)))
    for index, picture in enumerate(pictures):
        column.paste(picture, (0, index * height))
    column = column.quantize(_COLOURS, Image.Quantize.FASTOCTREE)
    return [column.crop((0, i * height, each.width, i * height + each.height)) for i, each in enumerate(pictures)]


def within(picture: Image.Image, budget: int) -> Image.Image:
    """The best version of a palette image that compresses to about `budget` bytes."""

    @cache
    def version(step: int) -> Image.Image:
        distance, dot = _STEPS_DOWN[step]
        size_in_dots = math.ceil(picture.width / dot), math.ceil(picture.height / dot)
        dots = picture.resize(size_in_dots, Image.Resampling.NEAREST)
        return _fewer_colours(dots, distance).resize(picture.size, Image.Resampling.NEAREST)

    def size(step: int) -> int:
        return len(zlib.compress(version(step).tobytes(), 4))

    excess = size(0) / budget
    if excess <= 1:
        return picture
    # Most pages nearly fit. Photographs are far off, and halving spares them most of the steps.
    if excess < 2 and size(1) <= budget:
        return version(1)
    steps = range(len(_STEPS_DOWN) - 1)
    return version(bisect_left(steps, True, lo=2, key=lambda step: size(step) <= budget))


def _fewer_colours(picture: Image.Image, distance: int) -> Image.Image:
    """Replaces each colour by a commoner one within `distance`, so that large flat areas keep theirs."""
    if not distance:
        return picture
    kept: dict[Colour, int] = {}
    table = list(range(256))
    for index, colour in colours_of(picture).items():
        nearest = min(kept, key=partial(math.dist, colour), default=colour)
        table[index] = kept.setdefault(nearest if math.dist(colour, nearest) <= distance else colour, index)
    return picture.point(table)
