"""What plans and checks files have in common."""

import os
import re
from pathlib import Path

from probant_core._plan.keys import VERSION
from probant_core._plan.reading.mistakes import Document, Mistakes, quoted
from probant_core._plan.reading.nodes import Fields, Node, Scalar
from probant_core._schema.base import Source


def open_document(path: Path, root: Path, mistakes: Mistakes) -> Document:
    """Starts on a file, which is named from the project root if it lies within it."""
    full, root = (Path(os.path.normpath(each.absolute())) for each in (path, root))
    return mistakes.document((full.relative_to(root) if full.is_relative_to(root) else full).as_posix())


def without_extensions(top: Fields) -> Fields:
    """Leaves out the `x-` keys, which are a place for anchors."""
    return top.only([name for name in top.values if not name.startswith("x-")])


def is_newer(top: Fields, what: str, document: Document) -> bool:
    """A later format would show as a heap of unknown keys, so it is the only mistake worth naming."""
    node = top.values.get("version")
    if not isinstance(node, Scalar) or not re.fullmatch(r"[0-9]{1,9}", node.text) or int(node.text) <= VERSION:
        return False
    document.note(node, f"this {what} is in format {node.text}, and this probant reads {VERSION}", "upgrade probant")
    return True


class Ids:
    """The ids that claims, or checks, have taken so far."""

    def __init__(self, plural: str) -> None:
        self._plural = plural
        self._taken: dict[str, Source] = {}

    def take(self, node: Node | None, document: Document) -> None:
        """Notes a mistake if it is taken."""
        if not isinstance(node, Scalar) or not node.text:
            return
        if first := self._taken.get(node.text.lower()):
            remedy = f"rename one: the other is at {first}, and case does not count"
            document.note(node, f"two {self._plural} have the id {quoted(node.text)}", remedy)
        else:
            self._taken[node.text.lower()] = Source(file=document.name, line=node.line)
