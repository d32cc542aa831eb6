"""`probant config`."""

import pytest

KEY = "sk-test-0123456789abcdefghij"


@pytest.fixture
def config(project, tmp_path):
    return lambda words="": project.cli("config", *words.split(), env={"PROBANT_HOME": str(tmp_path / "home")})


def test_settings_are_stored_shown_and_unset(config):
    assert config("provider local --cwd .").stdout == "provider is local.\n"
    config("model-url http://127.0.0.1:1/v1")
    assert config().stdout == "provider   local\nmodel      (not set)\nmodel-url  http://127.0.0.1:1/v1\n"
    assert config("provider openai").stdout.splitlines() == [
        "provider is openai.",
        "model-url is no longer set: http://127.0.0.1:1/v1 belonged to the provider before.",
    ]
    assert config("provider").stdout == "openai\n"
    assert config("provider --unset").stdout == "provider is not set.\n"
    assert config("provider").stdout == ""


@pytest.mark.parametrize("words", ["model {}", "{}", "key {}", "model a {}", "model a --unset", "--unset"])
def test_a_mistake_exits_3_and_repeats_no_key(config, words, tmp_path):
    done = config(words.format(KEY))
    assert done.returncode == 3
    assert KEY not in done.stdout + done.stderr
    assert not (tmp_path / "home").exists()
