"""Reads a YAML or JSON file into nodes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from probant_core._plan.reading.composer import Composer, LimitError
from probant_core._plan.reading.files import Files
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import Node
from probant_core._plan.reading.size_budget import MAX_BYTES, SizeBudget
from probant_core._plan.reading.syntax_hints import diagnose
from probant_core._plan.reading.text import read_lines

_MOST_REPARSED = MAX_BYTES // 2
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse(text: str) -> Iterator[Any]:
    """The YAML parser's events."""
    return iter(_PARSER(text).get_event, None)


def read(path: Path, files: Files, document: Document, tally: SizeBudget | None = None) -> Node | None:
    """The file's one value, with its mistakes noted in the document. None if they leave nothing to go on.

    A parser stops at the first slip. Where it is plain what was meant, a copy of the line is fixed and
    the file is parsed again, so that the other mistakes are found in the same go.
    """
    tally = tally or SizeBudget()
    if not read_lines(path, files, document, tally):
        return None
    lines = list(document.lines)
    while True:
        text = "".join(lines)
        composer = Composer(parse(text), document, tally)
        try:
            node: Node | None = composer.compose()
        except LimitError as limit:
            node = None
            document.note(limit.at, limit.message, limit.remedy)
        except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two: a wild escape, without libyaml.
            node, slip = None, diagnose(error, lines, composer.line)
            document.note_slip(slip.at, slip.message, slip.remedy)
            tally.reparsed += max(len(text), _MOST_REPARSED // 200)
            if slip.fixed is not None and tally.reparsed <= _MOST_REPARSED:
                lines[slip.at.line - 1] = slip.fixed
                continue
        tally.nodes, tally.characters = composer.nodes, composer.characters
        return node
