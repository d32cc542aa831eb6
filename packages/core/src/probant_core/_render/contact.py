"""The contact sheet: one captioned frame for each check, failures first."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from PIL import Image

from probant_core._render import summary
from probant_core._render.canvas import Canvas, Colour, face
from probant_core._render.inert import clip
from probant_core._schema.manifest import CheckResult, Manifest, Status

MOST_TILES: Final = 24

_PAPER, _RULE, _DIM, _INK = (251, 250, 247), (214, 210, 200), (104, 101, 94), (31, 30, 27)
_STATUS_COLOURS: Final[dict[Status, Colour]] = {
    "failed": (184, 44, 34),
    "blocked": (150, 94, 0),
    "passed": (28, 112, 72),
    "not_tested": _DIM,
}
_GAP, _HEADER, _CAPTION = 20, 76, 64
_PICTURE_COLOURS: Final = 228
"""What the text and rules leave of a PNG's 256 colours."""
_PICTURE_BYTES: Final = 38_000
"""What up to twelve pictures of passing checks share. A failure's picture is worth several times as much."""
_STEPS_DOWN: Final = ((32, 1), (12, 1), (7, 1), (8, 2), (8, 3), (6, 4), (4, 8))
"""Ever cheaper ways to store a picture: how many colours, and how many pixels wide each dot is."""


@dataclass(frozen=True)
class _Grid:
    columns: int
    width: int
    height: int

    @classmethod
    def of(cls, tiles: int) -> "_Grid":
        if tiles <= 4:
            return cls(3 if tiles == 3 else 2, 480, 270)
        return cls(3, 400, 225) if tiles <= 6 else cls(3 if tiles == 9 else 4, 320, 180)

    def corner(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self.columns)
        return _GAP + column * (self.width + _GAP), _HEADER + row * (self.height + _CAPTION + _GAP)


def contact_sheet(manifest: Manifest, folder: Path) -> bytes:
    """A PNG of the first checks, whose frames are read from the run folder."""
    checks = summary.worst_first(manifest)
    shown, left_out = checks[:MOST_TILES], checks[MOST_TILES:]
    grid = _Grid.of(len(shown))
    _, bottom = grid.corner(len(shown) + grid.columns - 1)
    width = _GAP + grid.columns * (grid.width + _GAP)
    canvas = Canvas(width, bottom + (32 if left_out else 0), _PAPER)
    _header(canvas, manifest, width - 2 * _GAP)
    for index, check in enumerate(shown):
        x, y = grid.corner(index)
        if frame := _load(folder, check.frame, grid):
            budget = _PICTURE_BYTES // min(len(shown), 12) * (1 if check.status == "passed" else 5)
            picture = _within(frame, budget, _PICTURE_COLOURS // len(shown))
            canvas.picture(x + (grid.width - picture.width) // 2, y + (grid.height - picture.height) // 2, picture)
        else:
            _text_tile(canvas, x, y, grid, check)
        _border(canvas, x, y, grid, check.status)
        _caption(canvas, x, y + grid.height + 10, grid.width, check)
    if left_out:
        said = f"{len(left_out):,} more left out ({summary.counts(left_out)}). report.html has them all."
        canvas.text(_GAP, bottom, said, face("regular", 14), _DIM)
    return canvas.png()


def _header(canvas: Canvas, manifest: Manifest, width: int) -> None:
    large, small = face("bold", 20), face("regular", 14)
    end = canvas.text(_GAP, 16, manifest.outcome.upper(), large, _STATUS_COLOURS[manifest.outcome])
    canvas.text(end + 14, 16, summary.counts(manifest.checks), large, _INK)
    build = summary.build(manifest)
    blocker = manifest.blocker.reason if manifest.blocker else None
    facts = [manifest.project, summary.commit(manifest), build and f"build {build}", blocker or manifest.run_id]
    for line in small.wrap(clip(" · ".join(filter(None, facts)), 600), width, 1):
        canvas.text(_GAP, 44, line, small, _DIM)


def _load(folder: Path, frame: str | None, grid: _Grid) -> Image.Image | None:
    """The frame at the size of a tile, or None if it is missing, damaged or outside the run folder."""
    if frame is None:
        return None
    try:
        path = (folder / frame).resolve()
        if not path.is_relative_to(folder.resolve()):
            return None
        with Image.open(path, formats=("JPEG", "PNG", "WEBP")) as image:
            image.draft("RGB", (grid.width, grid.height))
            picture = image.convert("RGB")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    picture.thumbnail((grid.width, grid.height), Image.Resampling.HAMMING)
    return picture


def _within(frame: Image.Image, budget: int, most_colours: int) -> Image.Image:
    """The best palette image of the frame that compresses to about `budget` bytes."""
    for colours, dot in _STEPS_DOWN:
        picture = frame.reduce(dot).quantize(min(colours, most_colours), Image.Quantize.FASTOCTREE)
        picture = picture.resize(frame.size, Image.Resampling.NEAREST)
        if len(zlib.compress(picture.tobytes(), 4)) <= budget:
            break
    return picture


def _text_tile(canvas: Canvas, x: int, y: int, grid: _Grid, check: CheckResult) -> None:
    font = face("regular", 14)
    said = check.reason or ("Its frame could not be read." if check.frame else "No frame was kept.")
    lines = font.wrap(clip(said, 600), grid.width - 48, 6)
    top = y + (grid.height - 20 * len(lines)) // 2
    for index, line in enumerate(lines):
        canvas.text(x + (grid.width - font.width(line)) // 2, top + 20 * index, line, font, _DIM)


def _border(canvas: Canvas, x: int, y: int, grid: _Grid, status: Status) -> None:
    thick, colour = (3, _STATUS_COLOURS[status]) if status in ("failed", "blocked") else (1, _RULE)
    left, top, right, bottom = x - thick, y - thick, x + grid.width + thick, y + grid.height + thick
    canvas.fill((left, top, right, y), colour)
    canvas.fill((left, bottom - thick, right, bottom), colour)
    canvas.fill((left, top, x, bottom), colour)
    canvas.fill((right - thick, top, right, bottom), colour)


def _caption(canvas: Canvas, x: int, y: int, width: int, check: CheckResult) -> None:
    font = face("regular", 14)
    word = summary.STATUS_WORDS[check.status].upper()
    end = canvas.text(x, y, word, face("bold", 14), _STATUS_COLOURS[check.status]) + 8
    for line in font.wrap(clip(check.id, 200), x + width - end, 1):
        canvas.text(end, y, line, font, _DIM)
    for index, line in enumerate(font.wrap(clip(check.name, 400), width, 2), 1):
        canvas.text(x, y + 19 * index, line, font, _INK)
