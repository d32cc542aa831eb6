"""Loads a file of agent checks."""

from pathlib import Path

from pydantic import Field

from probant_core._plan.documents import Ids, is_newer, open_document, without_extensions
from probant_core._plan.keys import VERSION, Id, Keys
from probant_core._plan.reading.files import DISK, Files
from probant_core._plan.reading.mistakes import Document, Mistakes
from probant_core._plan.reading.nodes import Fields, Items, Node, is_null, kind_of
from probant_core._plan.reading.reader import read
from probant_core._plan.reading.size_budget import collector_paused
from probant_core._plan.reading.validation import Subject, fields_of, validate
from probant_core._schema.agent import AgentCheck
from probant_core._schema.base import Source
from probant_core._schema.fields import Text
from probant_core._steps.variables import names_in

MAX_CHECKS = 5000
SPELLINGS = {
    "pass_condition": "passCondition",
    "observe_only": "observeOnly",
    "startPath": "path",
    "start_path": "path",
}
"""Other ways to write a check's keys. `startPath` is katalepsis's."""

_EXAMPLE = '{ "id": "blank-note", "intent": "Add an empty note", "passCondition": "An error shows" }'


class CheckKeys(Keys):
    """Something for a model to try in the app, and what must then be so."""

    id: Id = Field(description="A short name, unique ignoring case.")
    name: Text | None = Field(None, description="What the report calls it. By default, the intent.")
    intent: Text = Field(description="What to do, in plain words.")
    pass_condition: Text = Field(alias="passCondition", description="What the page must then show.")
    observe_only: bool = Field(False, alias="observeOnly", description="The check only reads: nothing need change.")
    path: Text = Field("/", description="The page to start on.")


class ChecksFileKeys(Keys):
    """The agent checks of a project."""

    nested = ("checks",)

    schema_: str | None = Field(None, alias="$schema", description="For editors. probant ignores it.")
    version: int = Field(VERSION, ge=1, le=VERSION, description="The file's format.")
    checks: None = Field(None, description="The checks.")


def load_checks(path: Path, root: Path, files: Files = DISK) -> tuple[AgentCheck, ...]:
    """The checks in a JSON or YAML file, for the project at `root`. Raises `PlanError` with every mistake in it."""
    mistakes = Mistakes()
    checks = read_checks(path, files, open_document(path, root, mistakes))
    if mistakes:
        raise mistakes.error()
    return checks


@collector_paused()
def read_checks(path: Path, files: Files, document: Document) -> tuple[AgentCheck, ...]:
    """The sound checks, with the file's mistakes noted in the document."""
    node = read(path, files, document)
    if isinstance(node, Fields):
        node = _listed(node, document)
    if node is None or is_null(node):
        return ()
    if not isinstance(node, Items):
        document.note(node, f"the checks should be a list, not {kind_of(node)}", f"write [ {_EXAMPLE} ]")
        return ()
    if len(node.items) > MAX_CHECKS:
        message = f"{len(node.items):,} checks are over the limit of {MAX_CHECKS:,}"
        document.note(node, message, "split them among several files")
        return ()
    ids = Ids("checks")
    return tuple(check for item in node.items if (check := _check(item, ids, document)))


def _listed(top: Fields, document: Document) -> Node | None:
    if is_newer(top, "checks file", document):
        return None
    if "claims" in top.values:
        document.note(top.keys["claims"], "this is a plan, not a checks file", "run it with `probant run --plan`")
    elif "intent" in top.values and "checks" not in top.values:
        document.note(top, "this check is not in a list", 'put it inside { "checks": [ ] }')
    else:
        given = without_extensions(top)
        given = given.only([name for name in _given(given, ChecksFileKeys) if name != "checks"])
        validate(ChecksFileKeys, given, Subject("a checks file", top, '{ "checks": [...] }'), document)
    return top.values.get("checks")


def _check(node: Node, ids: Ids, document: Document) -> AgentCheck | None:
    if not isinstance(node, Fields):
        document.note(node, f"a check should have keys, not {kind_of(node)}", f"write it like {_EXAMPLE}")
        return None
    node = _respelled(node, document)
    at = next(iter(node.keys.values()), node)
    keys = validate(CheckKeys, node.only(_given(node, CheckKeys)), Subject("this check", at, _EXAMPLE), document)
    ids.take(node.values.get("id"), document)
    if keys is None:
        return None
    return AgentCheck(
        id=keys.id,
        name=(keys.name or keys.intent).strip(),
        intent=keys.intent.strip(),
        pass_condition=keys.pass_condition.strip(),
        source=Source(file=document.name, line=node.keys["id"].line),
        observe_only=keys.observe_only,
        path=keys.path.strip(),
        secrets=tuple(
            dict.fromkeys(n for text in (keys.intent, keys.pass_condition, keys.path) for n in names_in(text))
        ),
    )


def _given(node: Fields, model: type[Keys]) -> list[str]:
    """A known key that is null counts as left out, even a required one: JSON's null is never the word "null"."""
    known = fields_of(model)
    return [name for name, value in node.values.items() if name not in known or not is_null(value)]


def _respelled(node: Fields, document: Document) -> Fields:
    usual = Fields(node.line, node.column, node.width)
    written: dict[str, str] = {}
    for name, value in node.values.items():
        meant = SPELLINGS.get(name, name)
        if (first := written.setdefault(meant, name)) == name:
            usual.put(meant, node.keys[name], value)
        else:
            document.note(node.keys[name], f"{first} and {name} are the same key", "keep one")
    return usual
