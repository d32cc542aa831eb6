"""`probant models`."""

from pathlib import Path

import click

from probant_cli import completion, flags
from probant_cli.output import print_err, print_out


@click.command()
@click.argument("provider", required=False, shell_complete=completion.providers)
@click.option("--model-url", metavar="URL", help="The server to ask, instead of the provider's own.")
@flags.cwd
def models(provider: str | None, model_url: str | None, cwd: Path) -> int:
    """List the model ids that a provider offers now: anthropic, openai, openrouter or local. By default, your own."""
    import asyncio

    from probant_core.members import list_models

    if ids := asyncio.run(list_models(provider, model_url)):
        print_out("\n".join(ids))
    else:
        print_err("The provider offers no models.")
    return 0
