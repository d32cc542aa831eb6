"""Made-up secrets, and a search for them that shares nothing with probant's redactor."""

import base64
import gzip
import html
import io
import random
import re
import string
import zipfile
from urllib.parse import unquote

PIECE = 8
"""This many characters of a secret in a row are a leak."""

_WORD = re.compile(rf"[a-z0-9]{{{PIECE},}}")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{11,}")
_BACKSLASHED = re.compile(r"\\u([0-9a-fA-F]{4})|\\x([0-9a-fA-F]{2})")
_PIXELS = (b"\xff\xd8\xff", b"\x1a\x45\xdf\xa3", b"RIFF")


class Secrets(dict):
    """Each has awkward characters between two random halves, and it is pieces of those that are looked for."""

    def __init__(self):
        self._pieces = {}

    def make(self, name, awkward=""):
        chance = random.Random(name)
        halves = [
            "".join(
                chance.choice((string.ascii_uppercase, string.ascii_lowercase, string.digits)[n % 3]) for n in range(14)
            )
            for _ in range(2)
        ]
        self._pieces |= {piece: name for half in halves for piece in _pieces(half.lower())}
        self[name] = awkward.join(halves)
        return self[name]

    def found_in(self, places):
        """A line for each secret in each of these texts, files and folders, which are given by name."""
        leaks = {}
        for place, data in _contents(places):
            for text in _decodings(f"{place}\n{data.decode('utf-8', 'replace').replace(chr(0), '')}", depth=4):
                lowered = text.lower()
                for word in set(_WORD.findall(lowered)):
                    for piece in self._pieces.keys() & _pieces(word):
                        at = lowered.index(piece)
                        leaks.setdefault(f"{self._pieces[piece]} in {place}", lowered[max(at - 50, 0) : at + 40])
        return [f"{leak}: {around!r}" for leak, around in leaks.items()]


def _pieces(word):
    return [word[at : at + PIECE] for at in range(len(word) - PIECE + 1)]


def _contents(places):
    for name, content in places.items():
        if isinstance(content, str):
            yield name, content.encode(errors="replace")
        elif not isinstance(content, bytes):
            paths = content.rglob("*") if content.is_dir() else [content]
            yield from _contents({f"{name}/{p.relative_to(content)}": p.read_bytes() for p in paths if p.is_file()})
        elif content.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(content)) as archive:
                yield from _contents({f"{name}/{member}": archive.read(member) for member in archive.namelist()})
        elif content.startswith(b"\x1f\x8b"):
            yield from _contents(
                {name: content[:300].replace(b"\x1f", b" "), f"{name}/unpacked": gzip.decompress(content)}
            )
        else:
            yield name, content[:300] if content.startswith(_PIXELS) else content


def _decodings(text, depth):
    yield text
    if depth:
        plain = _BACKSLASHED.sub(lambda code: chr(int(code[1] or code[2], 16)), html.unescape(unquote(text)))
        # Only the words that decoding made are new.
        new = " ".join(set(_BASE64.findall(plain)) - set(_BASE64.findall(text))) if plain != text else ""
        if plain != text and (new or re.search(r"%[0-9A-Fa-f]{2}|&#|\\[ux]", plain)):
            yield from _decodings(plain, depth - 1)
        words = (word[skip:] for word in set(_BASE64.findall(text)) for skip in range(4))
        decoded = b"\n".join(base64.urlsafe_b64decode(word + "AAAA"[len(word) % 4 :]) for word in words)
        if readable := re.findall(rb"[ -~]{%d,}" % PIECE, decoded):
            yield from _decodings(b"\n".join(readable).decode(), depth - 1)
