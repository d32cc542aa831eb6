"""The contact sheet: one captioned frame for each check, failures first, and a line for each test without one."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

from PIL import Image

from probant_core._render import change, summary, tiles
from probant_core._render.canvas import Canvas, Colour, face
from probant_core._render.escape import clip
from probant_core._render.explain import grounds, has_own_id, is_bare, label, project_of
from probant_core._schema.manifest import CheckResult, Manifest, Status

MOST_TILES: Final = 24
_MOST_PAIRS: Final = 8
_MOST_LABELS: Final = 12

_PAPER, _RULE, _DIM, _INK = (251, 250, 247), (214, 210, 200), (104, 101, 94), (31, 30, 27)
_BLUE: Final = (39, 87, 201)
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
class _Tile:
    check: CheckResult
    side: Literal["before", "after", ""] = ""


@dataclass(frozen=True)
class _Line:
    word: str
    tone: Status
    text: str
    aside: str


@dataclass(frozen=True)
class _Grid:
    columns: int
    width: int
    height: int
    top: int

    @classmethod
    def of(cls, count: int, top: int, *, even: bool) -> "_Grid":
        if count <= 4:
            return cls(3 if count == 3 and not even else 2, 480, 270, top)
        if count <= 6 and not even:
            return cls(3, 400, 225, top)
        if count <= (16 if even else 12):
            return cls(3 if count == 9 and not even else 4, 320, 180, top)
        return cls(5 if count <= 20 and not even else 6, 240, 135, top)

    def corner(self, index: int) -> tuple[int, int]:
        row, column = divmod(index, self.columns)
        return _GAP + column * (self.width + _GAP), self.top + row * (self.height + _CAPTION + _GAP)


def contact_sheet(manifest: Manifest, folder: Path) -> bytes:
    """A PNG of the first checks, whose frames are read from the run folder."""
    shown, left_out = _chosen(manifest)
    bare = [tile.check for tile in shown if is_bare(tile.check) and not tile.side]
    shown = [tile for tile in shown if tile.side or not is_bare(tile.check)]
    labels = _labels(manifest)
    top = _HEADER + (_ROW * (len(labels) + 1) + _GAP + 4 if manifest.against else 0)
    grid = _Grid.of(len(shown), top, even=any(tile.side for tile in shown))
    _, below_tiles = grid.corner(len(shown) + grid.columns - 1)
    bottom = below_tiles + (_ROW * len(bare) + _GAP if bare else 0)
    width = _GAP + grid.columns * (grid.width + _GAP)
    canvas = Canvas(width, bottom + (32 if left_out else 0), _PAPER)
    _header(canvas, manifest, width - 2 * _GAP)
    for index, line in enumerate(labels):
        _line(canvas, _HEADER + 4 + _ROW * (index + 1), width - _GAP, line)
    pictures = _pictures(shown, folder, grid)
    for index, tile in enumerate(shown):
        x, y = grid.corner(index)
        if picture := pictures.get(index):
            canvas.fill((x, y, x + grid.width, y + grid.height), _RULE)
            canvas.picture(x + (grid.width - picture.width) // 2, y + (grid.height - picture.height) // 2, picture)
        else:
            _text_tile(canvas, x, y, grid, tile.check)
        _border(canvas, x, y, grid, tile)
        _caption(canvas, x, y + grid.height + 10, grid.width, tile)
    for index, check in enumerate(bare):
        aside = "flaky" if check.flaky else check.reason or str(check.source or "")
        line = _Line(summary.STATUS_WORDS[check.status], check.status, label(check, 300), aside)
        _line(canvas, below_tiles + _ROW * index, width - _GAP, line)
    if left_out:
        said = f"{len(left_out):,} more left out ({summary.counts(left_out)}). report.html has them all."
        canvas.text(_GAP, bottom, said, face("regular", 14), _DIM)
    return canvas.png()


def _chosen(manifest: Manifest) -> tuple[list[_Tile], list[CheckResult]]:
    """The tiles that fit, and the checks that do not. Pairs come first, so that none is split between rows."""
    paired = [row.check for row in change.readings(manifest) if change.is_paired(row.check)][:_MOST_PAIRS]
    chosen = [tile for check in paired for tile in (_Tile(_on_base(check), "before"), _Tile(check, "after"))]
    ids = {check.id for check in paired}
    rest = [check for check in summary.worst_first(manifest) if check.id not in ids]
    rest.sort(key=lambda check: (check.status in ("passed", "not_tested"), not check.visual))
    room = MOST_TILES - len(chosen)
    return [*chosen, *map(_Tile, rest[:room])], rest[room:]


def _on_base(check: CheckResult) -> CheckResult:
    """The check as it went without the change."""
    assert check.base
    went = check.base.model_dump(include={"status", "reason", "frame"})
    return check.model_copy(update=went | {"visual": None, "detail": None, "flaky": False})


def _labels(manifest: Manifest) -> list[_Line]:
    """The table of labels."""
    if not manifest.against:
        return []
    rows, folded = change.table(manifest, plain_holds=0)
    lines = [_Line(row.label, row.tone, label(row.check), row.sentence) for row in rows[:_MOST_LABELS]]
    if blocker := manifest.against.blocker:
        lines.insert(0, _Line("blocked", "blocked", "The base could not be checked.", blocker.reason))
    if more := len(rows[_MOST_LABELS:]):
        lines.append(_Line("", "not_tested", "", f"{more:,} more left out. report.html has them all."))
    if folded:
        lines.append(_Line(folded[0].label, folded[0].tone, "", change.folded(folded)))
    return lines


def _header(canvas: Canvas, manifest: Manifest, width: int) -> None:
    large, small = face("bold", 20), face("regular", 14)
    end = canvas.text(_GAP, 16, manifest.outcome.upper(), large, _STATUS_COLOURS[manifest.outcome])
    canvas.text(end + 14, 16, summary.counts(manifest.checks), large, _INK)
    build = summary.build(manifest)
    blocker = manifest.blocker.reason if manifest.blocker else None
    facts = [manifest.project, summary.commit(manifest), build and f"build {build}", blocker or manifest.run_id]
    for line in small.wrap(clip(" · ".join(filter(None, facts)), 600), width, 1):
        canvas.text(_GAP, 44, line, small, _DIM)
    if against := manifest.against:
        bold = face("bold", 16)
        for line in bold.wrap(f"Against {clip(change.base_name(against), 40)}: {change.tally(manifest)}", width, 1):
            canvas.text(_GAP, _HEADER, line, bold, _INK)


def _pictures(shown: list[_Tile], folder: Path, grid: _Grid) -> dict[int, Image.Image]:
    """The frames that can be read, by the index of their tile."""
    checks = [tile.check for tile in shown]
    loaded = (tiles.load(folder, check.frame, (grid.width, grid.height)) if check.frame else None for check in checks)
    frames = {index: frame for index, frame in enumerate(loaded) if frame}
    budget = _DOZEN_BYTES * math.ceil(len(checks) / 12) // max(len(frames), 1)
    return {
        index: tiles.within(picture, budget * (5 if _is_news(shown[index]) else 1))
        for index, picture in zip(frames, tiles.with_one_palette(list(frames.values())), strict=True)
    }


def _is_news(tile: _Tile) -> bool:
    return bool(tile.check.status != "passed" or tile.side or tile.check.visual)


def _line(canvas: Canvas, y: int, right: int, line: _Line) -> None:
    font, bold = face("regular", 14), face("bold", 14)
    canvas.text(_GAP, y, line.word.upper(), bold, _STATUS_COLOURS[line.tone])
    x = _GAP + bold.width("STILL FAILING") + 12
    for text, colour in ((line.text, _INK), (clip(line.aside, 300), _DIM)):
        for part in font.wrap(text, right - x, 1) if right - x > 60 else ():
            x = canvas.text(x, y, part, font, colour) + 12


def _text_tile(canvas: Canvas, x: int, y: int, grid: _Grid, check: CheckResult) -> None:
    font = face("regular", 14)
    said = check.reason or ("Its frame could not be read." if check.frame else "No frame was kept.")
    lines = font.wrap(clip(said, 600), grid.width - 48, grid.height // 28)
    top = y + (grid.height - 20 * len(lines)) // 2
    for index, line in enumerate(lines):
        canvas.text(x + (grid.width - font.width(line)) // 2, top + 20 * index, line, font, _DIM)


def _border(canvas: Canvas, x: int, y: int, grid: _Grid, tile: _Tile) -> None:
    check = tile.check
    thick, colour = (3, _BLUE) if check.visual else (1, _RULE)
    if check.status in ("failed", "blocked") and tile.side != "before":  # What is fixed is no cause for alarm.
        thick, colour = 3, _STATUS_COLOURS[check.status]
    left, top, right, bottom = x - thick, y - thick, x + grid.width + thick, y + grid.height + thick
    canvas.fill((left, top, right, y), colour)
    canvas.fill((left, bottom - thick, right, bottom), colour)
    canvas.fill((left, top, x, bottom), colour)
    canvas.fill((right - thick, top, right, bottom), colour)


def _caption(canvas: Canvas, x: int, y: int, width: int, tile: _Tile) -> None:
    check, font, bold = tile.check, face("regular", 14), face("bold", 14)
    end = canvas.text(x, y, tile.side.upper(), bold, _INK) + 6 if tile.side else x
    end = canvas.text(end, y, summary.STATUS_WORDS[check.status].upper(), bold, _STATUS_COLOURS[check.status]) + 8
    place = " ".join(filter(None, ["flaky" * check.flaky, str(check.source or ""), project_of(check)]))
    for line in font.wrap(clip(check.id if has_own_id(check) else place, 200), x + width - end, 1):
        canvas.text(end, y, line, font, _DIM)
    asides = _asides(check)
    lines = [(line, _INK) for line in font.wrap(clip(check.name, 400), width, 2 - len(asides))][: 2 - len(asides)]
    lines += [(line, colour) for text, colour in asides for line in font.wrap(clip(text, 400), width, 1)]
    for index, (line, colour) in enumerate(lines, 1):
        canvas.text(x, y + 19 * index, line, font, colour)


def _asides(check: CheckResult) -> list[tuple[str, Colour]]:
    """At most two things that its picture cannot show. Each takes a line from its name."""
    asides: list[tuple[str, Colour]] = []
    if check.reason and check.frame and check.status != "passed":
        asides.append((check.reason, _STATUS_COLOURS[check.status]))
    elif found := grounds(check, 1):
        asides.append((f"cited: {''.join(found[1])}{found[2]}", _DIM))
    if check.visual:
        asides.append((f"Differs: {change.difference(check, with_text=False)}", _BLUE))
    return asides
