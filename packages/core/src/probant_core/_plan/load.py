"""Loads a plan and the files that it includes."""

import os
import re
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TypeVar

from probant_core._plan.checks import read_checks
from probant_core._plan.documents import Ids, is_newer, open_document, without_extensions
from probant_core._plan.keys import ID, ID_RULE, ClaimKeys, Keys, PlanKeys, UserKeys, screen_of
from probant_core._plan.model import Claim, Plan, bare_plan
from probant_core._plan.reading.files import DISK, Files
from probant_core._plan.reading.mistakes import Document, Mistakes, quoted
from probant_core._plan.reading.nodes import Fields, Items, Node, Scalar, is_null, kind_of
from probant_core._plan.reading.reader import read
from probant_core._plan.reading.size_budget import SizeBudget, collector_paused
from probant_core._plan.reading.validation import Subject, fields_of, validate
from probant_core._plan.state import State, read_state
from probant_core._plan.step import DO, has_few_entries
from probant_core._plan.steps import StepReader, Steps
from probant_core._schema.base import Source
from probant_core._schema.browser import BrowserSettings
from probant_core._schema.viewport import DESKTOP
from probant_core._steps import STEPS

MAX_CLAIMS = 5000

_LITTER = ("._", ".#")
"""What macOS and Emacs leave beside a file, under the same ending."""
_CLAIM_EXAMPLE = "- { id: note-saved, says: A saved note is listed, steps: [...] }"

SomeKeys = TypeVar("SomeKeys", bound=Keys)


def load_plan(path: Path, root: Path, files: Files = DISK) -> Plan:
    """The plan at `path`, for the project at `root`. Raises `PlanError` with every mistake in it."""
    return _Loader(path, root, files).load(with_checks=True)


def check_claims(path: Path, root: Path, files: Files) -> None:
    """Raises `PlanError` as `load_plan` does, but leaves the checks file unread."""
    _Loader(path, root, files).load(with_checks=False)


class _Loader:
    """Reads on past each mistake, with defaults standing in for what is wrong, to find the rest."""

    def __init__(self, path: Path, root: Path, files: Files) -> None:
        self._path, self._root, self._files = path, root, files
        self._mistakes = Mistakes()
        self._tally = SizeBudget()
        self._steps: StepReader
        self._captured: frozenset[str] = frozenset()
        """The names that may have been captured before a claim's own steps begin."""
        self._ids = Ids("claims")
        self._count = 0

    @collector_paused()
    def load(self, *, with_checks: bool) -> Plan:
        document, top = self._open(self._path)
        if top is None or is_newer(top, "plan", document):
            raise self._mistakes.error()
        keys = _keys(PlanKeys, without_extensions(top), Subject("a plan", top, "claims: [...]"), document)
        keys = keys or PlanKeys()
        users = _users(top, document)
        self._steps = StepReader(top, document, list(users.values))
        setup = self._steps.read(top, "setup", document, signs_in=True)
        sign_ins = {name: self._sign_in(users, name, setup, document) for name in users.values}
        captured = setup.captured.union(*(steps.captured for steps in sign_ins.values()))
        before_each = self._steps.read(top, "before_each", document, captured)
        if has_few_entries(len(before_each.captured), "names captured before the claims", top, document):
            self._captured = before_each.captured
        plan = replace(
            bare_plan(keys, self._path, self._root),
            setup=setup.placed,
            before_each=before_each.placed,
            users={name: steps.placed for name, steps in sign_ins.items()},
            state=self._state(top, document),
            user_states={name: state for name, user in users.values.items() if (state := self._state(user, document))},
            claims=(*self._claims(top, keys, document), *self._included(top, keys, document)),
            places=_places(top, document),
        )
        self._steps.finish()
        # Read from the node, so that the file's mistakes are found even if another key of the plan is wrong.
        named = top.values.get("checks")
        if with_checks and isinstance(named, Scalar) and not is_null(named) and named.text.strip():
            plan = self._with_checks(plan, top, named.text, document)
        if self._mistakes:
            raise self._mistakes.error()
        return plan

    def _sign_in(self, users: Fields, name: str, setup: Steps, document: Document) -> Steps:
        """A user is a list of steps, or a mapping that holds them beside a saved state."""
        user = users.values[name]
        if not isinstance(user, Fields) or user.values.keys() & {*STEPS, DO}:
            return self._steps.read(users, name, document, setup.captured, signs_in=True)
        _keys(UserKeys, user, Subject(f"the user {name}", users.keys[name], "{ state: login, steps: [...] }"), document)
        return self._steps.read(user, "steps", document, setup.captured, signs_in=True)

    def _state(self, owner: Node, document: Document) -> State | None:
        node = owner.values.get("state") if isinstance(owner, Fields) else None
        # A state is never committed, so only the checkout has one to look into.
        return read_state(node, document, self._root if self._files is DISK else None)

    def _open(self, path: Path) -> tuple[Document, Fields | None]:
        document = open_document(path, self._root, self._mistakes)
        node = read(path, self._files, document, self._tally)
        if node is None or isinstance(node, Fields):
            return document, node
        if is_null(node):
            return document, Fields(1, 1, 1)
        document.note(node, f"the file should hold keys, not {kind_of(node)}", "list the claims under claims:")
        return document, None

    def _included(self, top: Fields, keys: PlanKeys, document: Document) -> Iterator[Claim]:
        # Reading costs less than checking, so all are read first: too much in all is then refused the sooner.
        opened = deque(self._open(path) for path in self._included_paths(top, document) if not self._tally.is_over)
        while opened and self._count <= MAX_CLAIMS and not self._tally.is_over:
            included, node = opened.popleft()
            if node is None:
                continue
            for name, key in without_extensions(node).keys.items():
                if name != "claims":
                    message = f"an included file holds only claims, not {quoted(name)}"
                    included.note(key, message, f"move it to {document.name}, or remove it")
            yield from self._claims(node, keys, included)

    def _included_paths(self, top: Fields, document: Document) -> list[Path]:
        node = top.values.get("include")
        found: dict[str, Path] = {}
        for glob in node.items if isinstance(node, Items) else [node]:
            if not isinstance(glob, Scalar) or is_null(glob) or not glob.text.strip():
                continue
            if PureWindowsPath(glob.text).anchor:
                document.note(glob, "include takes no absolute paths", "start from the plan's folder: claims/*.yaml")
                continue
            pattern = str(glob.text)  # Python 3.11's pathlib takes no subclass of str.
            matches = self._files.glob(self._path.parent, pattern)
            paths = {os.path.normpath(path): path for path in matches if not path.name.startswith(_LITTER)}
            if not paths:
                remedy = f"globs start at the folder of {document.name}"
                document.note(glob, f"no file matches {quoted(glob.text)}", remedy)
            elif paths.pop(os.path.normpath(self._path), None):
                remedy = "keep included files in a folder of their own: claims/*.yaml"
                document.note(glob, f"{quoted(glob.text)} matches the plan itself", remedy)
            found |= paths
        return list(found.values())

    def _claims(self, top: Fields, plan: PlanKeys, document: Document) -> Iterator[Claim]:
        node = top.values.get("claims")
        if node is None or is_null(node):
            return
        if not isinstance(node, Items):
            message = f"claims should be a list, not {kind_of(node)}"
            document.note(top.keys["claims"], message, "start each claim with a dash: - id: note-saved")
            return
        self._count += len(node.items)
        if self._count > MAX_CLAIMS:
            message = f"{self._count:,} claims are over the limit of {MAX_CLAIMS:,}"
            document.note(top.keys["claims"], message, "split them among several plans")
            return
        for item in node.items:
            if not isinstance(item, Fields):
                document.note(item, f"a claim should have keys, not {kind_of(item)}", f"write it like {_CLAIM_EXAMPLE}")
            elif len(item.values) == 1 and (name := next(iter(item.values))) in (*STEPS, DO):
                document.note(item.keys[name], f"the step {name} stands among the claims", "indent it under steps:")
            elif claim := self._claim(item, plan, document):
                yield claim

    def _claim(self, node: Fields, plan: PlanKeys, document: Document) -> Claim | None:
        steps = self._steps.read(node, "steps", document, self._captured)
        at = next(iter(node.keys.values()), node)
        keys = _keys(ClaimKeys, node, Subject("this claim", at, _CLAIM_EXAMPLE), document)
        self._ids.take(node.values.get("id"), document)
        if steps.checks_nothing:
            remedy = "add a check of its own: an expect_ step, http or cmd"
            document.note(node.keys["steps"], "this claim has steps but checks nothing", remedy)
        if keys is None:
            return None
        return Claim(
            id=keys.id,
            says=keys.says.strip(),
            source=Source(file=document.name, line=node.keys["id"].line),
            steps=steps.placed,
            fresh=keys.fresh,
            screen=screen_of(keys.viewport or plan.viewport, DESKTOP),
            timeout=keys.timeout or plan.timeout,
            allow=plan.allow + keys.allow,
            mask=plan.mask + keys.mask,
            tags=keys.tags,
            browser=(keys.browser or BrowserSettings()).over(plan.browser or BrowserSettings()),
            places=_places(node, document),
        )

    def _with_checks(self, plan: Plan, top: Fields, named: str, document: Document) -> Plan:
        for path in (self._root / named, self._path.parent / named):
            if self._exists(path):
                checks = read_checks(path, self._files, open_document(path, self._root, self._mistakes))
                return replace(plan, checks=checks, checks_path=Path(os.path.normpath(path)))
        remedy = "give its path from the project root, or from the plan's folder"
        document.note(top.values["checks"], f"there is no checks file {quoted(named)}", remedy)
        return plan

    def _exists(self, path: Path) -> bool:
        try:
            self._files.read(path, 1)
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return True


def _keys(model: type[SomeKeys], node: Fields, subject: Subject, document: Document) -> SomeKeys | None:
    fields = fields_of(model)

    def is_given(name: str) -> bool:
        return name not in fields or fields[name].is_required() or not is_null(node.values[name])

    def is_short(name: str) -> bool:
        value = node.values[name]
        count = len(value.items) if isinstance(value, Items) and name in ("allow", "mask") else 0
        return has_few_entries(count, f"entries of {name}", node.keys[name], document)

    given = [name for name in node.values if name not in model.nested and is_given(name) and is_short(name)]
    return validate(model, node.only(given), subject, document)


def _places(node: Fields, document: Document) -> dict[str, Source]:
    return {name: Source(file=document.name, line=key.line) for name, key in node.keys.items()}


def _users(top: Fields, document: Document) -> Fields:
    node = top.values.get("users")
    if not isinstance(node, Fields):
        if node is not None and not is_null(node):
            remedy = "give each name its steps: users: { admin: [ goto: /login, ... ] }"
            document.note(top.keys["users"], f"users should be a mapping, not {kind_of(node)}", remedy)
        return Fields(1, 1, 1)
    if not has_few_entries(len(node.keys), "users", top.keys["users"], document):
        raise document.mistakes.error()
    seen: dict[str, str] = {}
    for name, key in node.keys.items():
        if not re.fullmatch(ID, name):
            document.note(key, f"a user cannot be called {quoted(name)}", ID_RULE)
        elif (first := seen.setdefault(name.lower(), name)) != name:
            document.note(key, f"the users {first} and {name} differ only in case", "rename one")
    return node
