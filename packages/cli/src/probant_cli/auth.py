"""`probant auth`: model keys. Any word of these commands may be a key given by mistake, so no error repeats one."""

import os
import sys
from pathlib import Path

import click

from probant_cli import completion, flags
from probant_cli.output import print_err, print_out

_TAKE_ANY_WORDS = {"allow_extra_args": True, "ignore_unknown_options": True}
_MAX_INPUT = 16 * 1024


class _NoEchoGroup(click.Group):
    """A group whose error for an unknown command does not repeat the word."""

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in self.commands and not ctx.resilient_parsing:
            ctx.fail(f"No such command. Use one of {', '.join(self.commands)}.")
        return super().resolve_command(ctx, args)


@click.group(cls=_NoEchoGroup)
def auth() -> None:
    """Keep model keys in the system's keychain. PROVIDER is anthropic, openai, openrouter or local."""


@auth.command("set", context_settings=_TAKE_ANY_WORDS)
@click.argument("provider", shell_complete=completion.providers)
@flags.cwd
def set_(provider: str, cwd: Path) -> int:
    """Store a key, from a hidden prompt or stdin."""
    from probant_core.members import key_store

    variable, keys = _variable(provider), key_store()
    keys.store(provider, _read_key(provider))
    print_out(f"The key for {provider} is stored in the keychain.")
    if os.environ.get(variable, "").strip():
        print_err(f"{variable} is set, and is used instead.")
    return 0


@auth.command(context_settings=_TAKE_ANY_WORDS)
@click.argument("provider", shell_complete=completion.providers)
@flags.cwd
def forget(provider: str, cwd: Path) -> int:
    """Take a key out of the keychain."""
    from probant_core.members import key_store

    variable = _variable(provider)
    was_there = key_store().forget(provider)
    print_out(f"The key for {provider} is forgotten." if was_there else f"The keychain holds no key for {provider}.")
    if os.environ.get(variable, "").strip():
        print_err(f"{variable} is still set.")
    return 0


@auth.command()
@flags.cwd
def status(cwd: Path) -> int:
    """Say where each provider's key would come from. It never shows a key."""
    from probant_core.members import KEY_VARIABLES, KeychainUnavailableError, key_store

    keys = key_store()
    for provider, variable in KEY_VARIABLES.items():
        try:
            key = keys.find(provider)
            missing = f"none. Set {variable}, or run `probant auth set {provider}`."
        except KeychainUnavailableError as error:
            key = None
            missing = f"none; {error.why}. Set {variable}."
        if key:
            found = f"from {variable}" if key.source == "environment" else "from the keychain"
        else:
            found = f"{missing} Most servers need none." if provider == "local" else missing
        print_out(f"{provider:12}{found}")
    return 0


def _variable(provider: str) -> str:
    from probant_core.members import KEY_VARIABLES

    context = click.get_current_context()
    if provider not in KEY_VARIABLES:
        context.fail(f"PROVIDER is one of {', '.join(KEY_VARIABLES)}. A key is never an argument.")
    if context.args:
        context.fail(
            "Give only the provider. A key is read from a prompt or stdin, as arguments stay in the shell's history; "
            "if you gave one, replace it."
        )
    return KEY_VARIABLES[provider]


def _read_key(provider: str) -> str:
    if sys.stdin is None:
        return ""
    if sys.stdin.isatty():
        return str(click.prompt(f"Key for {provider}", default="", show_default=False, hide_input=True, err=True))
    return sys.stdin.buffer.read(_MAX_INPUT).decode("utf-8-sig", "replace")
