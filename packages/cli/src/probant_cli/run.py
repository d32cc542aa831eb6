"""`probant run` and `probant verify`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from probant_cli import completion, flags
from probant_cli.output import annotate, complain, say, say_json

if TYPE_CHECKING:
    from probant_core import Run


@click.command()
@flags.of_any_run
@click.option(
    "--tag",
    "tags",
    multiple=True,
    shell_complete=completion.tags,
    metavar="TAG",
    help="Run only claims with this tag. Repeatable.",
)
@click.option("--new", metavar="REF", help="Run only the claims added or changed since this git ref.")
@click.option("--repeat", type=click.IntRange(1, 1000), metavar="N", help="Run each claim N times, to find flaky ones.")
@click.option("--against", metavar="REF|URL", help="Also run the claims on this base, to show what the change proves.")
@click.option("--require-proof", is_flag=True, help="With --against, exit 2 unless a check proves the change.")
@click.option("--save-baseline", is_flag=True, help="Store a picture of every step, for --compare.")
@click.option("--compare", is_flag=True, help="Report where claims look different from the baseline, or the base.")
@click.option("--suite", is_flag=True, help="Run the project's Playwright suite alone, as the next five also do.")
@click.option("--grep", metavar="PATTERN", help="Run only the tests that match.")
@click.option("--project", "projects", multiple=True, metavar="NAME", help="Run only this project. Repeatable.")
@click.option("--config", type=flags.PATH, metavar="FILE", help="The suite's config file.")
@click.option("--install-browsers", is_flag=True, help="First run the project's own `playwright install`.")
@click.option("--no-video", is_flag=True, help="Record no video of tests, which is faster.")
@flags.of_agent_checks
def run(as_json: bool, **given: Any) -> int:
    """Run the plan, or with none the project's Playwright suite."""
    return _execute(given, as_json)


@click.command()
@click.option("--checks", type=flags.PATH, metavar="FILE", help="The checks, if not those that the plan names.")
@click.option("--promote", is_flag=True, help="Write each check that passes into the plan, as a claim.")
@flags.of_agent_checks
@flags.of_any_run
def verify(as_json: bool, **given: Any) -> int:
    """Run plain-English checks: a model acts, and fixed rules decide."""
    return _execute(given | {"verify": True}, as_json)


def _execute(given: dict[str, Any], as_json: bool) -> int:
    from probant_cli.driving import drive
    from probant_core.members import RunOptions

    options = RunOptions.read(given)
    return tell(drive(options), as_json, options.cwd, options.plan)


def tell(finished: "Run", as_json: bool, cwd: Path, plan: Path | None = None) -> int:
    """Prints a run's result, and gives its exit code."""
    if as_json:
        say_json(finished.render("json"))
    else:
        say(finished.render())
    if finished.error:
        complain(finished.error)
    if "GITHUB_ACTIONS" in os.environ:
        from probant_core.members import report_to_job

        for command in report_to_job(finished.manifest, cwd=cwd, plan=plan):
            annotate(command)
    return finished.exit_code
