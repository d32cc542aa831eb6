"""`probant auth` and `probant models`, as real processes with keychains of the tests' own."""

import os
import subprocess
import sys

import pytest

from probant_core.members import KEY_VARIABLES
from support.project import COMMAND
from support.site import data

KEY = "sk-test-0123456789abcdefghij"
BACKENDS = """
import pathlib, threading
from keyring import backend, errors

def slot(name):
    return pathlib.Path(__file__).with_name(name + ".slot")

class Working(backend.KeyringBackend):
    priority = 1
    def get_password(self, service, name):
        return slot(name).read_text() if slot(name).exists() else None
    def set_password(self, service, name, value):
        slot(name).write_text(value)
    def delete_password(self, service, name):
        slot(name).unlink()

class PlaintextKeyring(Working):
    pass

class Locked(Working):
    def get_password(self, *_):
        raise errors.KeyringLocked
    set_password = get_password

class Hanging(Working):
    def get_password(self, *_):
        threading.Event().wait()

class Talkative(Working):
    def set_password(self, service, name, value):
        raise RuntimeError(value)
"""


@pytest.fixture
def environment(tmp_path):
    (tmp_path / "keychains.py").write_text(BACKENDS, encoding="utf-8")
    unset = dict.fromkeys([*KEY_VARIABLES.values(), "CI", "TF_BUILD", "JENKINS_URL", "TEAMCITY_VERSION"], "")
    own = {"PYTHONPATH": str(tmp_path), "PROBANT_HOME": str(tmp_path), "PYTHON_KEYRING_BACKEND": "keychains.Working"}
    return os.environ | unset | own


@pytest.fixture
def cli(environment):
    def run(words, stdin="", keychain="keychains.Working", **variables):
        env = environment | {"PYTHON_KEYRING_BACKEND": keychain} | variables
        done = subprocess.run(
            [*COMMAND, *words.split()], input=stdin, env=env, capture_output=True, encoding="utf-8", timeout=90
        )
        assert KEY not in done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_a_key_is_stored_used_and_forgotten(cli, site):
    site["/v1/models"] = data({"object": "list", "data": [{"id": "tiny", "object": "model"}]})
    assert cli("auth set local --cwd .", f"\ufeff{KEY}\r\n").stdout == "The key for local is stored in the keychain.\n"
    assert cli("auth status", OPENAI_API_KEY=KEY).stdout.splitlines() == [
        "anthropic   none. Set ANTHROPIC_API_KEY, or run `probant auth set anthropic`.",
        "openai      from OPENAI_API_KEY",
        "openrouter  none. Set OPENROUTER_API_KEY, or run `probant auth set openrouter`.",
        "local       from the keychain",
    ]
    assert cli(f"models local --model-url {site.url}/v1").stdout == "tiny\n"
    assert f"Bearer {KEY}" in site.seen("/v1/models")[0].headers.values()
    assert cli("auth forget local").stdout == "The key for local is forgotten.\n"
    assert cli("auth forget local").stdout == "The keychain holds no key for local.\n"


TROUBLE = {
    "keychains.Locked": "the keychain is locked",
    "keychains.Hanging": "the keychain gave no answer in 5 s",
    "keychains.Talkative": "the keychain failed with RuntimeError",
    "keychains.PlaintextKeyring": "the only keychain here is a plain-text file",
    "keyring.backends.null.Keyring": "the keychain did not keep it",
    "keyring.backends.fail.Keyring": "there is no keychain here",
    "absent.Keyring": "the keychain's back end needs absent, which is not installed",
}


@pytest.mark.parametrize(("keychain", "cause"), TROUBLE.items(), ids=TROUBLE)
@pytest.mark.slow
def test_a_broken_keychain_names_the_variable(cli, keychain, cause):
    done = cli("auth set openai", KEY, keychain)
    assert (done.returncode, done.stderr) == (3, f"Cannot store the key: {cause}. Set OPENAI_API_KEY instead.\n")


@pytest.mark.slow
def test_the_keychain_is_not_asked_in_ci(cli, tmp_path):
    (tmp_path / "openai.slot").write_text(KEY, encoding="utf-8")
    assert "openai      none; the keychain is not asked in CI. Set OPENAI_API_KEY." in cli("auth status", CI="1").stdout
    assert "openai      from the keychain" in cli("auth status", CI="false").stdout


def test_models_without_a_key(cli, site):
    done = cli(f"models openai --model-url {site.url}", keychain="keychains.Locked")
    assert done.returncode == 3
    assert done.stderr == "There is no key for openai: the keychain is locked. Set OPENAI_API_KEY.\n"


@pytest.mark.parametrize("words", ["auth set openai {}", "auth set openai --key={}", "auth set {}", "auth {}"])
def test_a_key_as_an_argument_is_neither_stored_nor_repeated(cli, words, tmp_path):
    assert cli(words.format(KEY), KEY).returncode == 3
    assert not list(tmp_path.glob("*.slot"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_the_prompt_hides_what_is_typed(environment, tmp_path):
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([*COMMAND, "auth", "set", "openai"], env=environment, start_new_session=True, **streams):
        shown = b""
        while b"Key for openai: " not in shown:
            shown += os.read(ours, 1000)
        os.write(ours, f"{KEY}\n".encode())
        while b"keychain" not in shown:
            shown += os.read(ours, 1000)
    os.close(ours)
    os.close(theirs)
    assert KEY.encode() not in shown
    assert (tmp_path / "openai.slot").read_text(encoding="utf-8") == KEY
