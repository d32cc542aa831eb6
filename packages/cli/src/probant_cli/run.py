"""`probant run`."""

from typing import Any

import click

from probant_cli import flags
from probant_cli.output import complain, say, say_json

_SECONDS = click.FloatRange(min=0, max=1e6, min_open=True)


def _headers(_context: click.Context, _flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in header for header in given):
        raise click.BadParameter("write it as NAME=VALUE.")  # Without the value, which is a secret.
    return {name.strip(): value.strip() for name, _, value in (header.partition("=") for header in given)}


def _ids(_context: click.Context, _flag: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    ids = tuple(name for group in given for name in group.replace(",", " ").split())
    if given and not ids:
        raise click.BadParameter("name at least one id, or leave it out to run everything.")
    return ids


@click.command()
@flags.cwd
@flags.plan
@click.option(
    "--url", "--base-url", metavar="URL", help="The app's address. If it is not the plan's, nothing is started."
)
@click.option("--only", multiple=True, callback=_ids, metavar="IDS", help="Run only these ids, with commas between.")
@click.option("--out", type=flags.PATH, metavar="DIR", help="Write the run folder here, and prune nothing.")
@click.option("--json", "as_json", is_flag=True, help="Print the manifest, and nothing else, on stdout.")
@click.option("--parallel", type=click.IntRange(1, 16), metavar="N", help="Run this many claims at once.")
@click.option("--strict", is_flag=True, help="Exit 2 if a selected check is not tested.")
@click.option("--keep-evidence", is_flag=True, help="Keep frames and video of passing checks too.")
@click.option("--trace", is_flag=True, help="Keep a Playwright trace of each claim.")
@click.option("--headed", is_flag=True, help="Show the browser's window.")
@click.option(
    "--header",
    "headers",
    multiple=True,
    callback=_headers,
    metavar="NAME=VALUE",
    help="Send this to the app's origin only. Repeatable.",
)
@click.option("--timeout", type=_SECONDS, metavar="SECONDS", help="End the whole run after this long.")
@click.option("--preview-commit", metavar="SHA", help="The commit that the app runs, if it does not say so itself.")
@click.option("--wait", type=_SECONDS, metavar="SECONDS", help="Wait for the app to answer with the expected commit.")
@click.option("--suite", is_flag=True, help="Run the project's Playwright suite alone, as the next five also do.")
@click.option("--grep", metavar="PATTERN", help="Run only the tests that match.")
@click.option("--project", "projects", multiple=True, metavar="NAME", help="Run only this project. Repeatable.")
@click.option("--config", type=flags.PATH, metavar="FILE", help="The suite's config file.")
@click.option("--install-browsers", is_flag=True, help="First run the project's own `playwright install`.")
@click.option("--no-video", is_flag=True, help="Record no video of tests, which is faster.")
def run(as_json: bool, **given: Any) -> int:
    """Run the plan, or with none the project's Playwright suite, and print the short report."""
    from probant_cli.driving import drive
    from probant_core import RunOptions

    finished = drive(RunOptions(**{name: value for name, value in given.items() if value is not None}))
    if as_json:
        say_json(finished.to_json())
    else:
        say(finished.short_report())
    if finished.error:
        complain(finished.error)
    return finished.exit_code
