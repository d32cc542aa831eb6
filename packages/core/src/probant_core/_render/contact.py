"""The contact sheet: one captioned frame for each check, failures first, and a line for each test without one."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Literal

from PIL import Image

from probant_core._render import change, summary, tiles
from probant_core._render.canvas import Canvas, Colour, load_font
from probant_core._render.escape import clip
from probant_core._render.explain import citations, fits_one_line, has_own_id, label, project_of
from probant_core._schema.manifest import CheckResult, Manifest, Status

_MAX_TILES: Final = 24
_MAX_PAIRS: Final = 8
_MAX_LABELS: Final = 12

_BACKGROUND, _RULE, _DIM, _INK = (251, 250, 247), (214, 210, 200), (104, 101, 94), (31, 30, 27)
_BLUE: Final = (39, 87, 201)
_STATUS_COLOURS: Final[dict[Status, Colour]] = {
    "failed": (184, 44, 34),
    "blocked": (150, 94, 0),
    "passed": (28, 112, 72),
    "not_tested": _DIM,
}
_GAP, _HEADER, _CAPTION, _ROW = 20, 76, 64, 24
_BYTES_PER_DOZEN: Final = 42_000
"""The bytes that up to twelve pictures of passing checks share. A failure's picture gets several times as many."""


@dataclass(frozen=True)
class _Tile:
    check: CheckResult
    side: Literal["before", "after", ""] = ""


@dataclass(frozen=True)
class _Line:
    word: str
    tone: Status
    text: str
    note: str


@dataclass(frozen=True)
class _Grid:
    columns: int
    width: int
    height: int
    top: int

    @classmethod
    def of(cls, count: int, top: int, *, even: bool) -> "_Grid":
        """The grid for `count` tiles. `even` keeps the columns even, so that no before and after are split."""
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
    without_tile = [tile.check for tile in shown if fits_one_line(tile.check) and not tile.side]
    shown = [tile for tile in shown if tile.side or not fits_one_line(tile.check)]
    labels = _labels(manifest)
    top = _HEADER + (_ROW * (len(labels) + 1) + _GAP + 4 if manifest.against else 0)
    grid = _Grid.of(len(shown), top, even=any(tile.side for tile in shown))
    _, below_tiles = grid.corner(len(shown) + grid.columns - 1)
    bottom = below_tiles + (_ROW * len(without_tile) + _GAP if without_tile else 0)
    width = _GAP + grid.columns * (grid.width + _GAP)
    canvas = Canvas(width, bottom + (32 if left_out else 0), _BACKGROUND)
    _header(canvas, manifest, width - 2 * _GAP)
    for index, line in enumerate(labels):
        _line(canvas, _HEADER + 4 + _ROW * (index + 1), width - _GAP, line)
    pictures = _pictures(shown, folder, grid)
    for index, tile in enumerate(shown):
        x, y = grid.corner(index)
        _border(canvas, x, y, grid, tile)
        if picture := pictures.get(index):
            canvas.fill((x, y, x + grid.width, y + grid.height), _RULE)
            canvas.picture(x + (grid.width - picture.width) // 2, y + (grid.height - picture.height) // 2, picture)
        else:
            _text_tile(canvas, x, y, grid, tile.check)
        _caption(canvas, x, y + grid.height + 10, grid.width, tile)
    for index, check in enumerate(without_tile):
        note = "flaky" if check.flaky else check.reason or str(check.source or "")
        line = _Line(summary.STATUS_WORDS[check.status], check.status, label(check, 300), note)
        _line(canvas, below_tiles + _ROW * index, width - _GAP, line)
    if left_out:
        text = f"{len(left_out):,} more left out ({summary.counts(left_out)}). report.html has them all."
        canvas.text(_GAP, bottom, text, load_font("regular", 14), _DIM)
    return canvas.png()


def _chosen(manifest: Manifest) -> tuple[list[_Tile], list[CheckResult]]:
    """The tiles that fit, and the checks that do not. Pairs come first, so that none is split between rows."""
    paired = [row.check for row in change.comparisons(manifest) if change.is_paired(row.check)][:_MAX_PAIRS]
    chosen = []
    for check in paired:
        chosen += [_Tile(_on_base(check), "before"), _Tile(check, "after")]
    ids = {check.id for check in paired}
    rest = [check for check in summary.worst_first(manifest) if check.id not in ids]
    rest.sort(key=lambda check: (check.status in ("passed", "not_tested"), not check.visual))
    room = _MAX_TILES - len(chosen)
    return [*chosen, *map(_Tile, rest[:room])], rest[room:]


def _on_base(check: CheckResult) -> CheckResult:
    """The check's result without the change."""
    assert check.base
    identity = check.model_dump(include={"id", "kind", "name", "source"})
    return CheckResult(**identity, status=check.base.status, reason=check.base.reason, frame=check.base.frame)


def _labels(manifest: Manifest) -> list[_Line]:
    """The table of labels."""
    if not manifest.against:
        return []
    rows, folded = change.table(manifest, max_routine=0)
    lines = [_Line(row.label, row.tone, label(row.check), row.sentence) for row in rows[:_MAX_LABELS]]
    if blocker := manifest.against.blocker:
        lines.insert(0, _Line("blocked", "blocked", "The base could not be checked.", blocker.reason))
    if more := len(rows[_MAX_LABELS:]):
        lines.append(_Line("", "not_tested", "", f"{more:,} more left out. report.html has them all."))
    if folded:
        lines.append(_Line(folded[0].label, folded[0].tone, "", change.folded_summary(folded)))
    return lines


def _header(canvas: Canvas, manifest: Manifest, width: int) -> None:
    large, small = load_font("bold", 20), load_font("regular", 14)
    end = canvas.text(_GAP, 16, manifest.outcome.upper(), large, _STATUS_COLOURS[manifest.outcome])
    canvas.text(end + 14, 16, summary.counts(manifest.checks), large, _INK)
    build = summary.build(manifest)
    blocker = manifest.blocker.reason if manifest.blocker else None
    facts = [manifest.project, summary.commit(manifest), f"build {build}" if build else "", blocker or manifest.run_id]
    canvas.text(_GAP, 44, clip(" · ".join(filter(None, facts)), 600), small, _DIM, width)
    if against := manifest.against:
        tally = f"Against {clip(change.base_name(against), 40)}: {change.tally(manifest)}"
        canvas.text(_GAP, _HEADER, tally, load_font("bold", 16), _INK, width)


def _pictures(shown: list[_Tile], folder: Path, grid: _Grid) -> dict[int, Image.Image]:
    """The frames that can be read, by the index of their tile."""
    checks = [tile.check for tile in shown]
    loaded = (tiles.load(folder, check.frame, (grid.width, grid.height)) if check.frame else None for check in checks)
    frames = {index: frame for index, frame in enumerate(loaded) if frame}
    budget = _BYTES_PER_DOZEN * math.ceil(len(checks) / 12) // max(len(frames), 1)
    return {
        index: tiles.within(picture, budget * (5 if _needs_attention(shown[index]) else 1))
        for index, picture in zip(frames, tiles.with_one_palette(list(frames.values())), strict=True)
    }


def _needs_attention(tile: _Tile) -> bool:
    return bool(tile.check.status != "passed" or tile.side or tile.check.visual)


def _line(canvas: Canvas, y: int, right: int, line: _Line) -> None:
    font, bold = load_font("regular", 14), load_font("bold", 14)
    canvas.text(_GAP, y, line.word.upper(), bold, _STATUS_COLOURS[line.tone])
    x = _GAP + bold.width("STILL FAILING") + 12
    for text, colour in ((line.text, _INK), (clip(line.note, 300), _DIM)):
        if text and right - x > 60:
            x = canvas.text(x, y, text, font, colour, right - x) + 12


def _text_tile(canvas: Canvas, x: int, y: int, grid: _Grid, check: CheckResult) -> None:
    font = load_font("regular", 14)
    text = check.reason or ("Its frame could not be read." if check.frame else "No frame was kept.")
    lines = font.wrap(clip(text, 600), grid.width - 48, grid.height // 28)
    top = y + (grid.height - 20 * len(lines)) // 2
    for index, line in enumerate(lines):
        canvas.text(x + (grid.width - font.width(line)) // 2, top + 20 * index, line, font, _DIM)


def _border(canvas: Canvas, x: int, y: int, grid: _Grid, tile: _Tile) -> None:
    check = tile.check
    thick, colour = (3, _BLUE) if check.visual else (1, _RULE)
    if check.status in ("failed", "blocked") and tile.side != "before":  # What is fixed is no cause for alarm.
        thick, colour = 3, _STATUS_COLOURS[check.status]
    canvas.fill((x - thick, y - thick, x + grid.width + thick, y + grid.height + thick), colour)
    canvas.fill((x, y, x + grid.width, y + grid.height), _BACKGROUND)


def _caption(canvas: Canvas, x: int, y: int, width: int, tile: _Tile) -> None:
    check, font, bold = tile.check, load_font("regular", 14), load_font("bold", 14)
    end = canvas.text(x, y, tile.side.upper(), bold, _INK) + 6 if tile.side else x
    end = canvas.text(end, y, summary.STATUS_WORDS[check.status].upper(), bold, _STATUS_COLOURS[check.status]) + 8
    place = " ".join(filter(None, ["flaky" if check.flaky else "", str(check.source or ""), project_of(check)]))
    canvas.text(end, y, clip(check.id if has_own_id(check) else place, 200), font, _DIM, x + width - end)
    notes = _caption_notes(check)
    name = font.wrap(clip(check.name, 400), width, 2 - len(notes)) if len(notes) < 2 else []
    for index, (text, colour) in enumerate([(line, _INK) for line in name] + notes, 1):
        canvas.text(x, y + 19 * index, clip(text, 400), font, colour, width)


def _caption_notes(check: CheckResult) -> list[tuple[str, Colour]]:
    """At max_lines two things that its picture cannot show. Each takes a line from its name."""
    notes: list[tuple[str, Colour]] = []
    if check.reason and check.frame and check.status != "passed":
        notes.append((check.reason, _STATUS_COLOURS[check.status]))
    elif cited := citations(check, 1):
        notes.append((f"cited: {''.join(cited.assertions)}{cited.more}", _DIM))
    if check.visual:
        notes.append((f"Differs: {change.difference(check, with_text=False)}", _BLUE))
    return notes
