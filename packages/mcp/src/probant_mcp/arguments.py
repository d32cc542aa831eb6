"""What each tool takes. Every word here is in a model's context for a whole conversation.

A field of a `Running` model goes to `RunOptions` under its own name, or the one given to `option`. If it is a `Path`,
it is kept within the root.
"""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from probant_core import UsageError, members
from probant_mcp.root import Root

MOST_CALLS = 20
MOST_FRAMES = 6

_FLAG = re.compile(r"`[^`]*`|(?<![\w-])--([a-z-]+)")
"""A flag, unless it is part of a quoted command."""
_KEPT = ("type", "description", "items", "properties", "required", "additionalProperties")


def option(name: str, description: str | None = None) -> Any:
    """A field that `RunOptions` knows by another name."""
    return Field(None, serialization_alias=name, description=description)


class Arguments(BaseModel):
    """None at all, and the base of the others."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    @classmethod
    def read(cls, given: dict[str, Any]) -> Self:
        """Raises `UsageError`. Models often send null or "" for what they mean to leave out."""
        meant = {
            name: value for name, value in given.items() if name not in cls.model_fields or value not in (None, "")
        }
        try:
            return cls.model_validate(meant)
        except ValidationError as error:
            raise cls._refusal(error) from None

    @classmethod
    def input_schema(cls) -> dict[str, Any]:
        """The JSON Schema, with only what a model needs."""
        schema = cls.model_json_schema()
        schema.pop("description", None)
        return _lean(schema)

    @classmethod
    def reword(cls, text: str) -> str:
        """Core's messages name flags. This names the tool's arguments in their place."""
        names = cls._names()
        return _FLAG.sub(lambda found: names.get((found[1] or "").replace("-", "_"), found[0]), text)

    @classmethod
    def _names(cls) -> dict[str, str]:
        return {field.serialization_alias or name: name for name, field in cls.model_fields.items()}

    @classmethod
    def _refusal(cls, error: ValidationError) -> UsageError:
        lines, names = [], cls._names()
        for problem in error.errors()[:10]:
            first, *rest = (str(part)[:80] for part in problem["loc"] or ("arguments",))
            if problem["type"] == "extra_forbidden":
                guess = names.get(first) or next(iter(get_close_matches(first, cls.model_fields, 1)), None)
                lines.append(f"There is no argument {first}.{f' Did you mean {guess}?' if guess else ''}")
            else:
                message = "Input should be a valid string" if problem["type"] == "path_type" else problem["msg"]
                lines.append(f"{'.'.join([names.get(first, first), *rest])}: {message}.")
        return UsageError("\n".join([*lines, f"This tool takes {', '.join(cls.model_fields) or 'no arguments'}."]))


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    schema = schema | next((each for each in schema.get("anyOf", ()) if each.get("type") != "null"), {})
    lean = {key: schema[key] for key in _KEPT if key in schema}
    if "items" in lean:
        lean["items"] = _lean(lean["items"])
    if "properties" in lean:
        lean["properties"] = {name: _lean(each) for name, each in lean["properties"].items()}
    return lean


class InProject(Arguments):
    """For a tool that works on one project."""

    cwd: Path | None = Field(None, description="Project folder in a monorepo")


class CheckPlan(InProject):
    """`probant check`."""

    plan_path: Path | None = None
    base: str | None = Field(None, description="Git ref: also list claims weakened since it")


class Running(InProject):
    """For a tool that makes a run."""

    plan_path: Path | None = option("plan")
    base_url: str | None = option("url")

    def options(self, root: Root, **fixed: Any) -> "members.RunOptions":
        """Raises `UsageError`, also for a path outside the root."""
        cwd = root.project(self.cwd, self.plan_path)
        for name, value in self:
            if isinstance(value, Path) and name != "cwd":
                root.admit(cwd / value, name)
        try:
            return members.RunOptions(**self.model_dump(by_alias=True, exclude_none=True) | fixed | {"cwd": cwd})
        except ValidationError as error:
            raise self._refusal(error) from None


class RunProof(Running):
    """`probant run`."""

    claims: list[str] | None = option("only", "Ids; default all")
    tags: list[str] | None = None
    failed: bool | None = Field(None, description="Only what did not pass last time")
    new: str | None = Field(None, description="Git ref: only claims added or changed since")
    repeat: int | None = Field(None, description="Times to run each, to find flakes")
    against: str | None = Field(None, description="Git ref or URL: run there too, to show what the change proves")
    require_proof: bool | None = None
    save_baseline: bool | None = Field(None, description="Store frames for compare")
    compare: bool | None = Field(None, description="Report visual changes")
    preview_commit: str | None = Field(None, description="Commit deployed at base_url")
    wait: float | None = Field(None, description="Seconds to wait for the deployment")
    strict: bool | None = Field(None, description="Block if a claim is not tested")
    keep_evidence: bool | None = Field(None, description="Keep frames of passes too")
    timeout: float | None = Field(None, description="Seconds")


class RunTests(Running):
    """`probant run --suite`."""

    only: list[str] | None = Field(None, description="Test ids")
    grep: str | None = None
    projects: list[str] | None = None
    config: Path | None = None
    preview_commit: str | None = None
    keep_evidence: bool | None = None
    timeout: float | None = Field(None, description="Seconds")


class RunChecks(Running):
    """`probant verify`."""

    checks: Path | None = Field(None, description="Checks file; default the plan's")
    only: list[str] | None = Field(None, description="Check ids")
    provider: str | None = None
    model: str | None = None
    max_steps: int | None = None
    preview_commit: str | None = None
    promote: bool | None = Field(None, description="Write passes into the plan as claims")


class OpenCheck(Running):
    """One agent check. A coding agent thinks for longer between calls than a model that does nothing else."""

    id: str = Field(exclude=True, description="Such as note-saved")
    intent: str = Field(exclude=True, description="What to do")
    pass_condition: str = Field(exclude=True, description="What must then be so")
    path: str = Field("/", exclude=True, description="Start page")
    observe_only: bool = Field(False, exclude=True, description="Needs no action or change")
    promote: bool | None = Field(None, description="Write a pass into the plan as a claim")
    max_steps: int = 30
    check_timeout: float = Field(600, description="Seconds; default 600")


class Act(Arguments):
    """Calls for the open check, which judges their arguments itself."""

    calls: list[dict[str, Any]] = Field(
        min_length=1, max_length=MOST_CALLS, description='Such as {"tool":"click","role":"button","name":"Add"}'
    )


class GetReport(InProject):
    """`probant report show`."""

    run: str | None = Field(None, description="Id or folder; default newest")
    claim_id: str | None = Field(None, description="Any check's id, or a test's name")


class GetFrames(GetReport):
    """The same check, as pictures."""

    steps: list[int] = Field([], max_length=MOST_FRAMES, description="Step, attempt or assertion numbers, from 1")
