"""Finding the other members, and choosing a model."""

import json
import shlex
import sys
from pathlib import Path

import keyring
import pytest
from keyring.backends import fail, null

from probant_core._errors import NoModelError, UsageError
from probant_core._plugins import agent_backend, choose_model, origin
from probant_core.members import KEY_VARIABLES
from probant_core.ports import ModelChoice

URL, OTHER_URL = "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"
OPENAI, BOTH = {"OPENAI_API_KEY": "o"}, {"OPENAI_API_KEY": "o", "ANTHROPIC_API_KEY": "a"}
LOCAL = {"provider": "local", "model": "stored", "model_url": URL}


@pytest.fixture(autouse=True)
def given(tmp_path, monkeypatch):
    monkeypatch.setenv("PROBANT_HOME", str(tmp_path))
    monkeypatch.setattr(keyring.core, "_keyring_backend", null.Keyring())
    for name in (*KEY_VARIABLES.values(), "CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"):
        monkeypatch.delenv(name, raising=False)

    def arrange(stored, variables):
        (tmp_path / "config.json").write_text(json.dumps({"version": 1} | stored), encoding="utf-8")
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return arrange


CHOICES = {
    "flags alone": (("openai", "m", None), {}, BOTH, ("openai", "m", "o", None)),
    "preferences alone": ((None, None, None), LOCAL, OPENAI, ("local", "stored", None, URL)),
    "flags outrank them": ((None, "m", OTHER_URL), LOCAL, {}, ("local", "m", None, OTHER_URL)),
    "another provider's URL is not used": (("openai", "m", None), LOCAL, OPENAI, ("openai", "m", "o", None)),
    "nor a URL stored alone": (("openai", "m", None), {"model_url": URL}, OPENAI, ("openai", "m", "o", None)),
    "a URL implies local": ((None, "m", URL), {}, OPENAI, ("local", "m", None, URL)),
    "a stored one too": ((None, "m", None), {"model_url": URL}, OPENAI, ("local", "m", None, URL)),
    "one key implies its provider": ((None, None, None), {"model": "m"}, OPENAI, ("openai", "m", "o", None)),
    "local may have a key": ((None, "m", URL), {}, {"PROBANT_LOCAL_API_KEY": "l\n"}, ("local", "m", "l", URL)),
}
LACKS = {
    "no provider": ((None, "m", None), {}, {"OPENAI_API_KEY": " "}, "No provider is chosen. Pass --provider"),
    "two keys": ((None, "m", None), {}, BOTH, "ANTHROPIC_API_KEY and OPENAI_API_KEY are set"),
    "no model": ((None, None, None), {}, OPENAI, "Pass --model"),
    "another provider's model": (("openai", None, None), LOCAL, OPENAI, "`probant models openai`"),
    "no URL": (("local", "m", None), {}, {}, "Pass --model-url"),
    "no key": (("anthropic", "m", None), {}, OPENAI, "Set ANTHROPIC_API_KEY, or run `probant auth set anthropic`"),
    "a broken key": (("openai", "m", None), {}, {"OPENAI_API_KEY": "a\nb"}, "odd character"),
    "damaged preferences": (("openai", "m", None), {"model": 1}, OPENAI, "config.json is damaged"),
}


@pytest.mark.parametrize(("flags", "stored", "variables", "choice"), CHOICES.values(), ids=CHOICES)
def test_which_model_is_chosen(given, flags, stored, variables, choice):
    given(stored, variables)
    assert choose_model(*flags) == ModelChoice(*choice)


@pytest.mark.parametrize(("flags", "stored", "variables", "message"), LACKS.values(), ids=LACKS)
def test_what_is_lacking_is_named(given, flags, stored, variables, message):
    given(stored, variables)
    with pytest.raises(NoModelError, match=message):
        choose_model(*flags)


@pytest.mark.parametrize("flags", [("claude", "m", None), ("local", "m", "localhost:1"), ("local", "m", "http://[")])
def test_a_wrong_flag_is_more_than_a_missing_model(flags):
    with pytest.raises(UsageError) as raised:
        choose_model(*flags)
    assert not isinstance(raised.value, NoModelError)


def test_only_local_works_without_a_keychain():
    keyring.set_keyring(fail.Keyring())
    assert choose_model("local", None, URL, need_model=False) == ModelChoice("local", "", None, URL)
    with pytest.raises(NoModelError, match=r"there is no keychain here\. Set OPENAI_API_KEY"):
        choose_model("openai", "m", None)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Makes it seem that one distribution, from this source, is all that is installed."""

    def only(record, name="probant-core", installer="pip", entry_points=""):
        info = tmp_path / f"{name.replace('-', '_')}-0.1.0.dist-info"
        info.mkdir()
        files = {"METADATA": f"Name: {name}\n", "INSTALLER": installer, "entry_points.txt": entry_points}
        for file, text in (files | ({"direct_url.json": json.dumps(record)} if record else {})).items():
            (info / file).write_text(text, encoding="utf-8")
        bare = [entry for entry in sys.path if not list(Path(entry).glob("probant*.dist-info"))]
        monkeypatch.setattr(sys, "path", [str(tmp_path), *bare])

    return only


def remedy():
    with pytest.raises(NoModelError, match=r"^probant-agent ") as raised:
        agent_backend()
    return str(raised.value)


GIT = {"url": "https://me:token@git.example/p.git", "vcs_info": {"vcs": "git", "commit_id": "abc"}}


def test_a_member_comes_from_the_same_commit(install):
    install(GIT | {"subdirectory": "packages/core"})
    assert origin() == "git+https://git.example/p.git@abc"
    assert shlex.split(remedy().partition(" -m ")[2]) == [
        "pip",
        "install",
        "git+https://git.example/p.git@abc#subdirectory=packages/agent",
    ]


def test_or_from_the_same_folder(install, tmp_path):
    install({"url": (tmp_path / "my copy/packages/core").as_uri(), "dir_info": {}}, installer="uv")
    assert origin() == str(tmp_path / "my copy")
    assert "uv pip install --python" in remedy()
    assert str(tmp_path / "my copy/packages/agent") in remedy()


def test_a_broken_bundle_is_installed_again(install):
    install(GIT, name="probant", entry_points="[probant]\nagent = absent:Backend\n")
    assert "No module named 'absent'" in remedy()
    assert remedy().endswith("--force-reinstall git+https://git.example/p.git@abc")


@pytest.mark.parametrize("record", [None, ["damaged"], {"url": "file:///a/probant_core.whl", "archive_info": {}}])
def test_an_unknown_source_never_gives_a_bare_name(install, record):
    install(record)
    assert remedy().endswith("Install packages/agent from the same copy of probant's repository as the rest.")


def test_flags_and_the_environment_need_no_credentials_member(install, given):
    given(LOCAL, OPENAI)
    install(GIT)
    assert choose_model(None, "m", None) == ModelChoice("openai", "m", "o")
    assert choose_model(None, "m", URL) == ModelChoice("local", "m", None, URL)
    with pytest.raises(NoModelError, match=r"Set ANTHROPIC_API_KEY\..*subdirectory=packages/credentials"):
        choose_model("anthropic", "m", None)
