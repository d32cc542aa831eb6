"""What every stored or written model shares."""

from typing import Annotated, Final, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast, Field


class FreeText:
    """Marks a field whose text came from a page, plan, command or person, and so may hold a secret."""


Prose = Annotated[str, FreeText]

_Item = TypeVar("_Item")
Many = Annotated[tuple[_Item, ...], FailFast()]
"""Reading stops at the first wrong item: a million errors would take gigabytes."""

CUT: Final = "…"
"""Stands wherever text was cut. The redactor also hides the part of a secret that a cut leaves beside it."""


class Record(BaseModel):
    """Something that probant stores. Unknown fields are ignored, so a newer release's files still open."""

    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)


class Written(BaseModel):
    """Something that a person writes. An unknown field is a mistake."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Source(Record):
    """A place in a file. The path has forward slashes, and starts at the project root if it lies within it."""

    file: str
    line: int
    via: "Source | None" = Field(None, description="For a step of a flow: the `do` step that called the flow.")

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" + (f" via {self.via}" if self.via else "")


def shorten(text: str, limit: int) -> str:
    """The start of the text, with the cut marked."""
    return text if len(text) <= limit else text[: limit - 1] + CUT


def tail(text: str, limit: int) -> str:
    """The end of the text, with the cut marked."""
    return text if len(text) <= limit else CUT + text[-(limit - 1) :]
