"""Reads the files of a commit without checking it out."""

import os
import posixpath
from dataclasses import dataclass
from pathlib import Path

from probant_core._git.call import ask

_FOLDER, _LINK, _SUBMODULE = "040000", "120000", "160000"
_MAX_LINKS = 40


@dataclass(frozen=True)
class Entry:
    """A name in a folder."""

    mode: str
    object_id: str

    @property
    def is_folder(self) -> bool:
        return self.mode == _FOLDER


class Snapshot:
    """One commit. Paths have forward slashes and start at `top`. Only the folders that are asked about are listed."""

    def __init__(self, top: Path, commit: str) -> None:
        self.top = top
        self._commit = commit
        self._folders: dict[str, dict[str, Entry]] = {}
        self._contents: dict[str, bytes] = {}

    async def read(self, path: str) -> bytes | None:
        """A file's content, or None if there is no such file."""
        entry = await self._find(path)
        return await self._content(entry) if entry and not entry.is_folder else None

    async def is_file(self, path: str) -> bool:
        entry = await self._find(path)
        return entry is not None and not entry.is_folder

    async def entries(self, path: str) -> dict[str, Entry]:
        """What a folder holds, or nothing if there is no such folder."""
        entry = await self._find(path)
        return await self._listed(entry) if entry and entry.is_folder else {}

    async def deleted(self, *patterns: str) -> list[str]:
        """Its files that match a glob and are no longer in the checkout."""
        options = ("--name-only", "-z", "--no-renames", "--diff-filter=D")
        found = await ask(self.top, "diff-index", *options, self._commit, "--", *(f":(glob){p}" for p in patterns))
        return [os.fsdecode(name) for name in found.split(b"\0") if name]

    async def _find(self, path: str, links: int = 0) -> Entry | None:
        """Follows links, as long as they stay in the repository."""
        entry: Entry | None = Entry(_FOLDER, self._commit)
        parts = [part for part in posixpath.normpath(path).split("/") if part != "."]
        for depth, part in enumerate(parts):
            entry = (await self._listed(entry)).get(part) if entry and entry.is_folder else None
            if entry and entry.mode == _LINK:
                target = posixpath.join(*parts[:depth], os.fsdecode(await self._content(entry)), *parts[depth + 1 :])
                return await self._find(target, links + 1) if links < _MAX_LINKS else None
        return entry if entry and entry.mode != _SUBMODULE else None

    async def _listed(self, folder: Entry) -> dict[str, Entry]:
        if folder.object_id not in self._folders:
            listing = await ask(self.top, "ls-tree", "-z", "--full-tree", folder.object_id)
            rows = (os.fsdecode(row).split("\t", 1) for row in listing.split(b"\0") if row)
            self._folders[folder.object_id] = {name: Entry(*facts.split()[::2]) for facts, name in rows}
        return self._folders[folder.object_id]

    async def _content(self, file: Entry) -> bytes:
        if file.object_id not in self._contents:
            self._contents[file.object_id] = await ask(self.top, "cat-file", "blob", file.object_id)
        return self._contents[file.object_id]
