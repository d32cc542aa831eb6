"""Loads a plan, the files that it includes and its checks file."""

import os
from collections import deque
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from probant_core._errors import PlanError, UsageError
from probant_core._plan import shared_rules as rules
from probant_core._plan.checks import read_checks
from probant_core._plan.find import find_plan, project_root
from probant_core._plan.keys import ClaimKeys, PlanKeys, UserKeys, screen_of
from probant_core._plan.model import Claim, Plan
from probant_core._plan.reading.files import DISK, Files
from probant_core._plan.reading.limits import SizeBudget
from probant_core._plan.reading.mistakes import Document, Mistakes, quoted
from probant_core._plan.reading.nodes import ListNode, MapNode, Node, is_null, kind_of, text_of
from probant_core._plan.reading.parser import gc_paused, parse_file
from probant_core._plan.reading.validation import ErrorContext
from probant_core._plan.state import State, read_state
from probant_core._plan.step_lists import StepList, StepListReader
from probant_core._plan.step_parser import EXAMPLES
from probant_core._schema.agent import AgentCheck
from probant_core._schema.base import Source
from probant_core._schema.browser import BrowserSettings

MAX_CLAIMS = 5000

_JUNK_PREFIXES = ("._", ".#")
"""Of the files that macOS and Emacs leave beside a file, with the same extension."""
_CLAIM_EXAMPLE = "- { id: note-saved, says: A saved note is listed, steps: [...] }"


def read_plan(cwd: Path, named: Path | None = None) -> Plan:
    """The named plan, or the nearest one from `cwd` upward. Raises `PlanError` with every mistake in it."""
    plan = plan_or_defaults(cwd, named)
    if plan.path is None:
        raise UsageError(f"There is no plan in {cwd} or above it. Run `probant init`, or name one with --plan.")
    return plan


def plan_or_defaults(cwd: Path, named: Path | None) -> Plan:
    """As `read_plan`, but a project with no plan gets an empty one."""
    if not cwd.is_dir():
        raise UsageError(f"There is no folder {cwd}. Check --cwd.")
    path = find_plan(cwd, named)
    return load_plan(path, project_root(cwd, path))


@gc_paused()
def load_plan(path: Path | None, root: Path, files: Files = DISK, *, with_checks: bool = True) -> Plan:
    """The plan at `path`, or an empty one, for the project at `root`. Raises `PlanError` with every mistake in it."""
    return _Loader(path, root, files).load(with_checks=with_checks)


def read_waivers(path: Path, root: Path, files: Files) -> Mapping[str, str]:
    """The waivers that can still be read in a plan that does not load."""
    try:
        top = parse_file(path, files, Mistakes().document(path, root), SizeBudget())
    except PlanError:
        return {}
    waivers = top.get("waivers") if isinstance(top, MapNode) else None
    return {name: text_of(reason) for name, reason in waivers.values.items()} if isinstance(waivers, MapNode) else {}


class _Loader:
    """Loads one plan. It goes on after each mistake, with a default in place of what is wrong, to find the rest."""

    def __init__(self, path: Path | None, root: Path, files: Files) -> None:
        self._path = path
        self._folder = path.parent if path else root
        self._root = root
        self._files = files
        self._mistakes = Mistakes()
        self._budget = SizeBudget()
        self._claim_ids: dict[str, Source] = {}
        self._claim_count = 0
        self._captured: frozenset[str] = frozenset()
        """The names that may have been captured before a claim's own steps begin."""
        self._document, top = self._open(path) if path else (self._mistakes.document(root), MapNode())
        if top is None or not rules.check_version(top, "plan", self._document):
            raise self._mistakes.error()
        self._top = top
        context = ErrorContext("a plan", top, "claims: [...]")
        self._keys = rules.validate_keys(PlanKeys, rules.without_extensions(top), context, self._document) or PlanKeys()
        self._users = _users(top, self._document)
        self._steps = StepListReader(top, self._document, list(self._users.values))

    def load(self, *, with_checks: bool) -> Plan:
        top, keys, document = self._top, self._keys, self._document
        setup = self._steps.read(top, "setup", document, signs_in=True)
        sign_ins = {name: self._sign_in(name, setup) for name in self._users.values}
        captured = setup.captured.union(*(steps.captured for steps in sign_ins.values()))
        before_each = self._steps.read(top, "before_each", document, captured)
        if document.check_limit(top, len(before_each.captured), "names captured before the claims", rules.MAX_ENTRIES):
            self._captured = before_each.captured
        claims = (*self._claims(top, document), *self._included_claims())
        self._steps.check_unused_flows()
        checks_path, checks = self._checks() if with_checks else (None, ())
        plan = Plan(
            path=self._path,
            root=self._root,
            base_url=keys.base_url,
            start=keys.start,
            start_timeout=keys.start_timeout,
            reuse_server=keys.reuse_server,
            headers=keys.headers,
            parallel=keys.parallel,
            keep_runs=keys.keep_runs,
            screen=screen_of(keys.viewport),
            timeout=keys.timeout,
            allow=keys.allow,
            setup=setup.placed,
            before_each=before_each.placed,
            users={name: steps.placed for name, steps in sign_ins.items()},
            waivers=keys.waivers,
            suite=keys.suite,
            claims=claims,
            checks=checks,
            checks_path=checks_path,
            prepare=keys.prepare,
            setup_each=keys.setup_each,
            log=keys.log,
            browser=keys.browser or BrowserSettings(),
            state=self._state(top),
            user_states={name: state for name, user in self._users.values.items() if (state := self._state(user))},
            mask=keys.mask,
            places={name: document.source(key) for name, key in top.keys.items()},
        )
        if self._mistakes:
            raise self._mistakes.error()
        return plan

    def _open(self, path: Path) -> tuple[Document, MapNode | None]:
        document = self._mistakes.document(path, self._root)
        node = parse_file(path, self._files, document, self._budget)
        if node is None or isinstance(node, MapNode):
            return document, node
        if is_null(node):
            return document, MapNode()
        document.report(node, f"the file should hold keys, not {kind_of(node)}", "list the claims under claims:")
        return document, None

    def _sign_in(self, name: str, setup: StepList) -> StepList:
        """A user's steps. A user is a list of steps, or a mapping that holds them beside a saved state."""
        user = self._users.values[name]
        if not isinstance(user, MapNode) or user.values.keys() & EXAMPLES.keys():
            return self._steps.read(self._users, name, self._document, setup.captured, signs_in=True)
        context = ErrorContext(f"the user {name}", self._users.keys[name], "{ state: login, steps: [...] }")
        rules.validate_keys(UserKeys, user, context, self._document)
        return self._steps.read(user, "steps", self._document, setup.captured, signs_in=True)

    def _state(self, owner: Node) -> State | None:
        node = owner.get("state") if isinstance(owner, MapNode) else None
        # A state is never committed, so only the checkout has one to look into.
        return read_state(node, self._document, self._root if self._files is DISK else None) if node else None

    def _included_claims(self) -> Iterator[Claim]:
        # Parsing costs less than validating, so all files are parsed first: too large a plan is refused sooner.
        opened = deque(self._open(path) for path in self._included_paths() if not self._budget.is_over)
        while opened and self._claim_count <= MAX_CLAIMS and not self._budget.is_over:
            included, top = opened.popleft()
            if top is None:
                continue
            for name, key in rules.without_extensions(top).keys.items():
                if name != "claims":
                    message = f"an included file holds only claims, not {quoted(name)}"
                    included.report(key, message, f"move it to {self._document.name}, or remove it")
            yield from self._claims(top, included)

    def _included_paths(self) -> list[Path]:
        node, document = self._top.get("include") or ListNode(), self._document
        found: dict[str, Path] = {}
        for glob in node.items if isinstance(node, ListNode) else [node]:
            pattern = str(text_of(glob))  # Python 3.11's pathlib takes no subclass of str.
            if is_null(glob) or not pattern.strip():
                continue
            if PureWindowsPath(pattern).anchor:
                document.report(glob, "include takes no absolute paths", "start from the plan's folder: claims/*.yaml")
                continue
            matches = self._files.glob(self._folder, pattern)
            paths = {os.path.normpath(path): path for path in matches if not path.name.startswith(_JUNK_PREFIXES)}
            if not paths:
                remedy = f"globs start at the folder of {document.name}"
                document.report(glob, f"no file matches {quoted(pattern)}", remedy)
            elif self._path and paths.pop(os.path.normpath(self._path), None):
                remedy = "keep included files in a folder of their own: claims/*.yaml"
                document.report(glob, f"{quoted(pattern)} matches the plan itself", remedy)
            found |= paths
        return list(found.values())

    def _claims(self, top: MapNode, document: Document) -> Iterator[Claim]:
        if (node := top.get("claims")) is None:
            return
        at = top.keys["claims"]
        if not isinstance(node, ListNode):
            remedy = "start each claim with a dash: - id: note-saved"
            document.report(at, f"claims should be a list, not {kind_of(node)}", remedy)
            return
        self._claim_count += len(node.items)
        if not document.check_limit(at, self._claim_count, "claims", MAX_CLAIMS, "split them among several plans"):
            return
        for item in node.items:
            if not isinstance(item, MapNode):
                remedy = f"write it like {_CLAIM_EXAMPLE}"
                document.report(item, f"a claim should have keys, not {kind_of(item)}", remedy)
            elif len(item.values) == 1 and (name := next(iter(item.values))) in EXAMPLES:
                document.report(item.first_key, f"the step {name} is in the list of claims", "indent it under steps:")
            elif claim := self._claim(item, document):
                yield claim

    def _claim(self, node: MapNode, document: Document) -> Claim | None:
        steps = self._steps.read(node, "steps", document, self._captured)
        context = ErrorContext("this claim", node.first_key, _CLAIM_EXAMPLE)
        plan, keys = self._keys, rules.validate_keys(ClaimKeys, node, context, document)
        rules.check_unique_id(node.values.get("id"), self._claim_ids, "claims", document)
        if steps.checks_nothing:
            remedy = "add a check of its own: an expect_ step, http or cmd"
            document.report(node.keys["steps"], "this claim has steps but checks nothing", remedy)
        if keys is None:
            return None
        return Claim(
            id=keys.id,
            says=keys.says.strip(),
            source=document.source(node.keys["id"]),
            steps=steps.placed,
            fresh=keys.fresh,
            screen=screen_of(keys.viewport or plan.viewport),
            timeout=keys.timeout or plan.timeout,
            allow=plan.allow + keys.allow,
            mask=plan.mask + keys.mask,
            tags=keys.tags,
            browser=(keys.browser or BrowserSettings()).over(plan.browser or BrowserSettings()),
            places={name: document.source(key) for name, key in node.keys.items()},
        )

    def _checks(self) -> tuple[Path | None, tuple[AgentCheck, ...]]:
        """The checks file and its checks. The name comes from the node, in case another key of the plan is wrong."""
        name = text_of(self._top.get("checks"))
        if not name.strip():
            return None, ()
        for path in filter(self._exists, (self._root / name, self._folder / name)):
            checks = read_checks(path, self._files, self._mistakes.document(path, self._root))
            return Path(os.path.normpath(path)), checks
        remedy = "give its path from the project root, or from the plan's folder"
        self._document.report(self._top.values["checks"], f"there is no checks file {quoted(name)}", remedy)
        return None, ()

    def _exists(self, path: Path) -> bool:
        try:
            self._files.read(path, 1)
        except OSError as error:
            return not isinstance(error, FileNotFoundError | NotADirectoryError)
        return True


def _users(top: MapNode, document: Document) -> MapNode:
    users = rules.named_step_lists(top, "user", "{ admin: [ goto: /login, ... ] }", document)
    seen: dict[str, str] = {}
    for name, key in users.keys.items():
        if (first := seen.setdefault(name.lower(), name)) != name:
            document.report(key, f"the users {first} and {name} differ only in case", "rename one")
    return users
