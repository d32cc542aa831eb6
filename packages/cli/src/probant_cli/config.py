"""`probant config`."""

from pathlib import Path

import click

from probant_cli import completion, flags
from probant_cli.output import print_err, print_out

_SETTINGS = {"provider": "provider", "model": "model", "model-url": "model_url"}


@click.command(context_settings={"allow_extra_args": True})
@click.argument(
    "name", metavar="[provider|model|model-url]", required=False, shell_complete=completion.words(*_SETTINGS)
)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Remove the setting.")
@flags.cwd
def config(name: str | None, value: str | None, unset: bool, cwd: Path) -> int:
    """Show or store your own provider, model and model URL. Keys belong in `probant auth set`."""
    from probant_core.members import preferences

    context = click.get_current_context()
    # click's own checks would repeat a wrong word, and it may be a key.
    if context.args or (name not in _SETTINGS and (name is not None or unset)):
        context.fail(f"Name one of {', '.join(_SETTINGS)}, and at most one value. For a key, run `probant auth set`.")
    if unset and value is not None:
        context.fail("Give a value or --unset, not both.")
    settings = preferences()
    before = settings.read()
    if name is None:
        print_out("\n".join(f"{shown:11}{before.get(setting, '(not set)')}" for shown, setting in _SETTINGS.items()))
    elif value is not None or unset:
        settings.write(_SETTINGS[name], value)
        _print_changes(name, before, settings.read())
    elif _SETTINGS[name] in before:
        print_out(before[_SETTINGS[name]])
    else:
        print_err(f"{name} is not set.")
    return 0


def _print_changes(name: str, before: dict[str, str], after: dict[str, str]) -> None:
    for shown, setting in _SETTINGS.items():
        if shown == name:
            print_out(f"{shown} is {after.get(setting, 'not set')}.")
        elif setting in before and setting not in after:
            print_out(f"{shown} is no longer set: {before[setting]} belonged to the provider before.")
