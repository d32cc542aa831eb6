"""The contact sheet: one captioned frame for each check, failures first, and a line for each test without one."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from PIL import Image

from probant_core._render import summary, tiles
from probant_core._render.canvas import Canvas, Colour, face
from probant_core._render.explain import grounds, has_own_id, is_bare, label, project_of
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
_GAP, _HEADER, _CAPTION, _ROW = 20, 76, 64, 24
_DOZEN_BYTES: Final = 42_000
"""What up to twelve pictures of passing checks share. A failure's picture is worth several times as much."""


@dataclass(frozen=True)
class _Grid:
    columns: int
    width: int
    height: int

    @classmethod
    def of(cls, count: int) -> "_Grid":
        if count <= 4:
            return cls(3 if count == 3 else 2, 480, 270)
        if count <= 6:
            return cls(3, 400, 225)
        if count <= 12:
            return cls(3 if count == 9 else 4, 320, 180)
        return cls(5 if count <= 20 else 6, 240, 135)

    def corner(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self.columns)
        return _GAP + column * (self.width + _GAP), _HEADER + row * (self.height + _CAPTION + _GAP)


def contact_sheet(manifest: Manifest, folder: Path) -> bytes:
    """A PNG of the first checks, whose frames are read from the run folder."""
    checks = summary.worst_first(manifest)
    shown, left_out = checks[:MOST_TILES], checks[MOST_TILES:]
    shown, bare = [check for check in shown if not is_bare(check)], list(filter(is_bare, shown))
    grid = _Grid.of(len(shown))
    _, below_tiles = grid.corner(len(shown) + grid.columns - 1)
    bottom = below_tiles + (_ROW * len(bare) + _GAP if bare else 0)
    width = _GAP + grid.columns * (grid.width + _GAP)
    canvas = Canvas(width, bottom + (32 if left_out else 0), _PAPER)
    _header(canvas, manifest, width - 2 * _GAP)
    pictures = _pictures(shown, folder, grid)
    for index, check in enumerate(shown):
        x, y = grid.corner(index)
        if picture := pictures.get(index):
            canvas.fill((x, y, x + grid.width, y + grid.height), _RULE)
            canvas.picture(x + (grid.width - picture.width) // 2, y + (grid.height - picture.height) // 2, picture)
        else:
            _text_tile(canvas, x, y, grid, check)
        _border(canvas, x, y, grid, check.status)
        _caption(canvas, x, y + grid.height + 10, grid.width, check)
    for index, check in enumerate(bare):
        _row(canvas, below_tiles + _ROW * index, width - _GAP, check)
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


def _pictures(checks: list[CheckResult], folder: Path, grid: _Grid) -> dict[int, Image.Image]:
    """The frames that can be read, by the index of their check."""
    loaded = (tiles.load(folder, check.frame, (grid.width, grid.height)) if check.frame else None for check in checks)
    frames = {index: frame for index, frame in enumerate(loaded) if frame}
    budget = _DOZEN_BYTES * math.ceil(len(checks) / 12) // max(len(frames), 1)
    return {
        index: tiles.within(picture, budget * (1 if checks[index].status == "passed" else 5))
        for index, picture in zip(frames, tiles.with_one_palette(list(frames.values())), strict=True)
    }


def _row(canvas: Canvas, y: int, right: int, check: CheckResult) -> None:
    font, bold = face("regular", 14), face("bold", 14)
    canvas.text(_GAP, y, summary.STATUS_WORDS[check.status].upper(), bold, _STATUS_COLOURS[check.status])
    x = _GAP + bold.width("NOT TESTED") + 12
    aside = "flaky" if check.flaky else check.reason or str(check.source or "")
    for text, colour in ((label(check, 300), _INK), (clip(aside, 300), _DIM)):
        for line in font.wrap(text, right - x, 1) if right - x > 60 else ():
            x = canvas.text(x, y, line, font, colour) + 12


def _text_tile(canvas: Canvas, x: int, y: int, grid: _Grid, check: CheckResult) -> None:
    font = face("regular", 14)
    said = check.reason or ("Its frame could not be read." if check.frame else "No frame was kept.")
    lines = font.wrap(clip(said, 600), grid.width - 48, grid.height // 28)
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
    place = " ".join(filter(None, ["flaky" * check.flaky, str(check.source or ""), project_of(check)]))
    for line in font.wrap(clip(check.id if has_own_id(check) else place, 200), x + width - end, 1):
        canvas.text(end, y, line, font, _DIM)
    # A picture seldom shows why it failed, so the reason takes the place of the name's second line.
    reason = check.reason if check.frame and check.status != "passed" else None
    if found := grounds(check, 1):
        reason = f"cited: {''.join(found[1])}{found[2]}"
    lines = [(line, _INK) for line in font.wrap(clip(check.name, 400), width, 1 if reason else 2)]
    lines += [(line, _STATUS_COLOURS[check.status]) for line in font.wrap(clip(reason or "", 400), width, 1)]
    for index, (line, colour) in enumerate(lines, 1):
        canvas.text(x, y + 19 * index, line, font, colour)
