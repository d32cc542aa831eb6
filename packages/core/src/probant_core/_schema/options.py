"""The options of a run, the same for the command line, the MCP server and the library."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Self

from pydantic import Field, ValidationError, field_validator

from probant_core._errors import UsageError
from probant_core._schema.base import Written

MAX_PARALLEL = 16
MAX_SHARDS = 1000
MAX_SECONDS = 1_000_000


class RunOptions(Written):
    """What to run and how. Relative paths start at `cwd`."""

    cwd: Path = Field(default_factory=Path.cwd, description="Where to look for the plan, upward.")
    plan: Path | None = Field(None, description="The plan file, if it is not in `.probant/`.")
    url: str | None = Field(None, description="The app's address; it outranks the environment and the plan.")
    out: Path | None = Field(None, description="The folder to put the run folder in. It is never pruned.")
    only: tuple[str, ...] = Field((), description="The ids to run; all when empty.")
    tags: tuple[str, ...] = Field((), description="Run only the claims that have one of these tags.")
    failed: bool = Field(False, description="Run only the checks that failed or were blocked when they last ran.")
    new: str | None = Field(None, description="Run only the claims added or changed since this git ref.")
    repeat: int = Field(1, ge=1, le=1000, description="Run each claim this often. Mixed results fail it as flaky.")
    parallel: int | None = Field(None, ge=1, le=MAX_PARALLEL, description="How many claims run at once.")
    shard: tuple[int, int] | None = Field(None, description="Run only part I of N of the checks, counting from 1.")
    strict: bool = Field(False, description="Block the run if a selected check is not tested.")
    keep_evidence: bool = Field(False, description="Keep every frame and video, for passing checks too.")
    trace: bool = Field(False, description="Keep a Playwright trace of each check.")
    headed: bool = Field(False, description="Show the browser's window.")
    headers: dict[str, str] = Field(default_factory=dict, description="Sent to the app's origin only.")
    timeout: float | None = Field(None, gt=0, le=MAX_SECONDS, description="Seconds for the whole run.")
    preview_commit: str | None = Field(None, description="The commit that the app runs, if it does not say.")
    wait: float = Field(
        0, ge=0, le=MAX_SECONDS, description="Seconds to wait for the app to answer with the expected commit."
    )
    against: str | None = Field(None, description="A git ref or a URL: also run the claims there, and compare.")
    require_proof: bool = Field(False, description="With `against`: block the run unless a check proves the change.")
    save_baseline: bool = Field(False, description="Store a picture of every step, for `compare`.")
    compare: bool = Field(False, description="Report where claims look different from the baseline, or the base.")
    suite: bool = Field(False, description="Run the project's Playwright suite alone. So do the next five.")
    grep: str | None = Field(None, description="Run only the tests that match.")
    projects: tuple[str, ...] = Field((), description="Run only these Playwright projects.")
    config: Path | None = Field(None, description="The suite's config file.")
    install_browsers: bool = Field(False, description="First run the project's own `playwright install`.")
    no_video: bool = Field(False, description="Record no video of tests, which saves about a third of their time.")
    verify: bool = Field(False, description="Run agent checks alone: the plan's, unless `checks` names a file.")
    checks: Path | None = Field(None, description="A file of agent checks, to run alone.")
    provider: str | None = Field(None, description="anthropic, openai, openrouter or local.")
    model: str | None = Field(None, description="The model's id.")
    model_url: str | None = Field(None, description="The address of the model's API.")
    max_steps: int = Field(15, ge=1, description="Tool calls for each agent check.")
    max_tokens: int = Field(200_000, ge=1, description="Tokens for each agent check, not counting cache reads.")
    check_timeout: float = Field(120, gt=0, le=MAX_SECONDS, description="Seconds for each agent check.")
    allow_origins: tuple[str, ...] = Field((), description="Other origins that an agent check may go to.")
    promote: bool = Field(False, description="Write each agent check that passes into the plan, as a claim.")

    @field_validator("shard")
    @classmethod
    def _is_a_part(cls, shard: tuple[int, int] | None) -> tuple[int, int] | None:
        if shard and not 1 <= shard[0] <= shard[1] <= MAX_SHARDS:
            raise ValueError(f"a shard is I of N, with I from 1 to N and N up to {MAX_SHARDS}")
        return shard

    @classmethod
    def read(cls, given: Mapping[str, object]) -> Self:
        """None counts as left out. A `UsageError` names each wrong option, but no value: that may be a secret."""
        meant = {name: value for name, value in given.items() if value is not None or name not in cls.model_fields}
        try:
            return cls.model_validate(meant)
        except ValidationError as error:
            said = {str(problem["loc"][0]): problem["msg"] for problem in reversed(error.errors())}
            raise UsageError("\n".join(_refusal(name, said[name]) for name in meant if name in said)) from None

    @property
    def verifies(self) -> bool:
        """Whether the run is of agent checks alone."""
        return self.verify or self.checks is not None

    @property
    def suite_alone(self) -> bool:
        """Whether an option that only a suite has was given."""
        return any(
            (self.suite, self.grep is not None, self.projects, self.config, self.install_browsers, self.no_video)
        )

    @property
    def picks(self) -> bool:
        """Whether `only` is to be worked out from other filters, after which an empty one selects nothing."""
        return bool(self.tags) or self.failed or self.new is not None

    def selects(self, check_id: str) -> bool:
        """Whether `only` lets this check run. Case does not count."""
        return not (self.only or self.picks) or check_id.lower() in map(str.lower, self.only)


def _refusal(name: str, message: str) -> str:
    if name not in RunOptions.model_fields:
        guess = "".join(f" Did you mean {near}?" for near in get_close_matches(name, RunOptions.model_fields, 1))
        return f"There is no option {name}.{guess}"
    if name == "shard":
        return f"The option shard is wrong: it should be (I, N), with I from 1 to N and N up to {MAX_SHARDS}."
    said = message.replace("Input should", "it should").replace("a valid tuple", "a list").partition(", unable")[0]
    return f"The option {name} is wrong: {said}."
