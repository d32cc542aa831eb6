"""Reads a YAML or JSON file into nodes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from probant_core._plan.reading.composer import Composer, LimitError
from probant_core._plan.reading.files import Files
from probant_core._plan.reading.mistakes import Document
from probant_core._plan.reading.nodes import Node
from probant_core._plan.reading.slips import diagnose
from probant_core._plan.reading.text import MAX_BYTES, read_lines

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse(text: str) -> Iterator[Any]:
    """The YAML parser's events."""
    return iter(yaml.parse(text, _PARSER))


def read(path: Path, files: Files, document: Document) -> Node | None:
    """The file's one value, with its mistakes noted in the document. None if they leave nothing to go on.

    A parser stops at the first slip. Where it is plain what was meant, a copy of the line is mended and
    the file is parsed again, so that the other mistakes are found in the same go.
    """
    if not read_lines(path, files, document):
        return None
    lines = list(document.lines)
    budget = MAX_BYTES
    while budget >= 0:
        text = "".join(lines)
        budget -= max(len(text), MAX_BYTES // 200)
        composer = Composer(parse(text), document)
        try:
            return composer.compose()
        except LimitError as limit:
            document.note(limit.at, limit.message, limit.remedy)
            break
        except (yaml.YAMLError, ValueError, OverflowError) as error:  # The last two: a wild escape, without libyaml.
            slip = diagnose(error, lines, composer.line)
            document.note_slip(slip.at, slip.message, slip.remedy)
            if slip.mended is None:
                break
            lines[slip.at.line - 1] = slip.mended
    return None
