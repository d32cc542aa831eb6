"""The body of one function, as its steps are written into it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from probant_core._export import syntax
from probant_core._export.config import is_under_path
from probant_core._export.syntax import NotCarriedError
from probant_core._plan import Plan
from probant_core._steps.base import Step
from probant_core._steps.variables import fill_in, names_in

_LARGEST_EXACT = 2**53
_GAP = "\ud800"
"""Half a character, which no plan can hold."""


@dataclass
class Body:
    """The lines so far, and what the next step must know of those before it."""

    timeout: float
    """Seconds for a step of this function."""
    file_timeout: float
    """Seconds that the file gives a step which does not say."""
    under_path: bool
    """Whether the app is served under a path, which a leading `/` would leave."""
    store: str = "captured"
    """The object that takes what it captures."""
    values: dict[str, str] = field(default_factory=dict)
    """The code for each captured name."""
    users: Mapping[str, str] = field(default_factory=dict)
    """The variable for each user's page."""
    page: str = "page"
    lines: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """The steps that were not carried over, each with its place and the reason."""
    ahead: tuple[Step, ...] = ()
    """The steps after the one being written."""
    unsettled: bool = False
    just_loaded: bool = False
    seen: list[object] = field(default_factory=list)
    """What positive checks have found."""
    recordings: dict[str, str] = field(default_factory=dict)
    """The variables that hold the requests and downloads since the last action."""
    action_at: int = 0
    """The index of the last action's line."""
    response: str | None = None
    output: str | None = None
    """The code for the last `http` answer, and for the output of the last `http` or `cmd`."""
    captures: bool = False
    uses_unique: bool = False
    changes_page: bool = False
    _variables: Counter[str] = field(default_factory=Counter)

    def wait_for(self, code: str) -> None:
        """Adds a statement that awaits the code."""
        self.lines.append(f"await {code};")

    def settle(self) -> None:
        """Waits for what the steps so far set off, unless that has been done."""
        if self.unsettled:
            self.wait_for(f"settle({self.page})")
        self.unsettled = self.just_loaded = False

    def move_to(self, tab: str) -> None:
        """Makes another tab the page."""
        self.lines.append(f"{self.page} = await {tab};")
        self.changes_page = True

    def variable(self, name: str) -> str:
        """A name that this function has not used yet."""
        self._variables[name] += 1
        return name if self._variables[name] == 1 else f"{name}{self._variables[name]}"

    def declare_unique(self) -> list[str]:
        """The declaration for `${PROBANT_UNIQUE}`, if a step uses that."""
        return ['const unique = randomBytes(5).toString("hex");'] if self.uses_unique else []

    def declare_store(self) -> list[str]:
        """The declaration of the object for captured values, if a step captures one."""
        return [f"const {self.store}: Record<string, string> = {{}};"] if self.captures else []

    def recording(self, kind: str) -> str:
        """The variable with the `requests` or `downloads` since the last action, which is declared ahead of that."""
        if kind not in self.recordings:
            self.recordings[kind] = self.variable(kind)
            self.lines.insert(self.action_at, f"const {self.recordings[kind]} = record{kind.title()}({self.page});")
        return self.recordings[kind]

    def limit(self, step: Step) -> str | None:
        """The step's time-out, unless it is what the file gives anyway."""
        seconds = step.timeout or max(step.own_timeout or 0, self.timeout)
        return None if seconds == (step.own_timeout or self.file_timeout) else syntax.milliseconds(seconds)

    def options(self, step: Step, **fields: str | None) -> str | None:
        """The options of the step's call."""
        return syntax.options(**fields, timeout=self.limit(step))

    def value_of(self, name: str) -> str:
        """The code for `${name}`."""
        if name == "PROBANT_UNIQUE":
            self.uses_unique = True
            return "unique"
        if name == "PROBANT_PORT":
            return 'new URL(appUrl("/")).port'
        return self.values.get(name) or f"env({syntax.string(name)})"

    def text(self, text: str) -> str:
        """The code for a text of the plan, with its names filled in when the test runs."""
        names = names_in(text)
        if not names:
            return syntax.string(fill_in(text, {}))
        texts, values = fill_in(text, dict.fromkeys(names, _GAP)).split(_GAP), [self.value_of(n) for n in names]
        return values[0] if texts == ["", ""] else syntax.template(texts, values)

    def maybe(self, text: str | None) -> str | None:
        """The same, for a field that may be left out."""
        return None if text is None else self.text(text)

    def data(self, value: Any) -> str:
        """The code for JSON, or for a mapping of texts."""
        if isinstance(value, dict):
            return syntax.record({self.key(name): self.data(item) for name, item in value.items()})
        if isinstance(value, list | tuple):
            return syntax.array(map(self.data, value))
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, int) and abs(value) > _LARGEST_EXACT:
            raise NotCarriedError(f"JavaScript would round {value}")
        return "null" if value is None else str(value).lower()

    def key(self, name: str) -> str:
        """The code for the key of a mapping."""
        return f"[{self.text(name)}]" if "${" in name else syntax.key(name)

    def address(self, path: str) -> str:
        """The code for a path that Playwright resolves against `baseURL`, or for a whole URL."""
        if path.lower().startswith(("http://", "https://")):
            return self.text(path)
        if self.under_path or path.startswith(("${", "//")):
            return f"appUrl({self.text(path)})"
        return self.text("/" + path.removeprefix("/"))


def body_for(plan: Plan, timeout: float, values: Mapping[str, str], store: str = "captured") -> Body:
    """An empty body, which knows the values that were captured before it."""
    return Body(timeout, plan.timeout, is_under_path(plan), store, dict(values))
