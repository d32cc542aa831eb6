"""Changes to files that belong to the project. Each takes a file's text and gives the new text."""

import codecs
import re
from collections.abc import Callable

from probant_core._errors import UsageError

Edit = Callable[[str], str]

BEGIN = "<!-- probant:begin -->"
END = "<!-- probant:end -->"

_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
# Loose on purpose: half a marker must be refused, where missing it would add a second block.
_MARKER = re.compile(r"^[ \t]*(<!--[ \t]*probant:[^\r\n]*?)[ \t]*(?=\r?$)", re.MULTILINE)
_POINTER = re.compile(r"(?<!\S)@(?:\./)?AGENTS\.md\b")


def edited(content: bytes, edit: Edit) -> bytes:
    """Applies an edit and keeps the file's BOM and encoding. In an unknown encoding, the old bytes stay as they are."""
    bom = next(filter(content.startswith, _BOMS), b"")
    encoding = _BOMS.get(bom, "utf-8")
    errors = "surrogateescape" if encoding == "utf-8" else "surrogatepass"
    return bom + edit(content[len(bom) :].decode(encoding, errors)).encode(encoding, errors)


def replaced(old: str, new: str) -> str:
    """The new text, with the line endings that most of the old one has."""
    return new.replace("\n", "\r\n") if 2 * old.count("\r\n") > old.count("\n") else new


def with_block(text: str, body: str) -> str:
    """Puts `body` between the markers, which are added at the end if there are none."""
    block = f"{BEGIN}\n{body}{END}"
    markers = list(_MARKER.finditer(text))
    if not markers:
        return _appended(text, f"{block}\n")
    if [marker[1] for marker in markers] != [BEGIN, END]:
        lines = ", ".join(str(text.count("\n", 0, marker.start()) + 1) for marker in markers)
        raise UsageError(
            f"its probant markers are damaged (line{'s' * (len(markers) > 1)} {lines}). "
            f"Leave one {BEGIN} and then one {END}, each on a line of its own, or delete the block"
        )
    return text[: markers[0].start(1)] + replaced(text, block) + text[markers[1].end(1) :]


def with_pointer(text: str) -> str:
    """Has Claude Code import AGENTS.md."""
    # Where git cannot make links, it checks one out as a file that holds the target's name.
    if _POINTER.search(text) or text in ("AGENTS.md", "./AGENTS.md"):
        return text
    return _appended(text, "@AGENTS.md\n")


def with_ignored(text: str, paths: tuple[str, ...]) -> str:
    """Adds the paths that a .gitignore does not name yet, whether to ignore them or to keep them."""
    named = {line.strip().removeprefix("!").removeprefix("**/").rstrip("*").strip("/") for line in text.splitlines()}
    missing = "".join(f"{path}\n" for path in paths if path.rstrip("/") not in named)
    return _appended(text, missing) if missing else text


def _appended(text: str, paragraph: str) -> str:
    """With an empty line before it."""
    spaced = not text or text.endswith(("\n\n", "\n\r\n"))
    gap = "" if spaced else "\n" if text.endswith("\n") else "\n\n"
    return text + replaced(text, gap + paragraph)
