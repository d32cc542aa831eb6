"""The command that repeats a run."""

import pytest

from probant_core._config.command_line import command_line
from probant_core.members import RunOptions

COMMANDS = {
    "run": {"repeat": 1, "only": ["a"], "trace": True, "timeout": 5},
    "run --plan p.yaml --url http://127.0.0.1:1": {"plan": "p.yaml", "url": "http://127.0.0.1:1"},
    "run --repeat 3 --strict --against main --require-proof": {
        "repeat": 3,
        "strict": True,
        "against": "main",
        "require_proof": True,
    },
    "run --header 'X-Key=***'": {"headers": {"X-Key": "s3cret"}},
    "run --suite": {"no_video": True},
    "run --suite --grep 'a b' --project x --project y": {"grep": "a b", "projects": ["x", "y"]},
    "run --config e2e/a.js": {"config": "e2e/a.js", "suite": True},
    "verify --checks c.json --model m": {"checks": "c.json", "model": "m", "max_steps": 3},
}


@pytest.mark.parametrize(("command", "given"), COMMANDS.items(), ids=COMMANDS)
def test_which_options_are_repeated(command, given):
    assert command_line(RunOptions.read(given)) == f"probant {command}"
