"""The file of preferences."""

import json
import sys

import pytest

from probant_core import UsageError
from probant_credentials.preferences import PreferenceFile

URL = "http://127.0.0.1:8080/v1"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setenv("PROBANT_HOME", str(tmp_path))
    return PreferenceFile()


def test_what_is_written_is_versioned_and_read_back(settings, tmp_path):
    assert settings.read() == {}
    settings.write("model", " meta-llama/llama-3.1-8b-instruct:free ")
    assert PreferenceFile().read() == {"model": "meta-llama/llama-3.1-8b-instruct:free"}
    settings.write("model", None)
    assert [json.loads(path.read_bytes()) for path in tmp_path.iterdir()] == [{"version": 1}]


def test_an_edited_file_keeps_what_is_unknown(settings):
    settings.path.write_text('{"version": 1, "theme": "dark"}', encoding="utf-16")
    settings.write("model", "task-specific-model-of-some-length")
    assert json.loads(settings.path.read_bytes())["theme"] == "dark"
    assert list(settings.read()) == ["model"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not read XDG_CONFIG_HOME")
def test_the_default_folder(tmp_path, monkeypatch):
    monkeypatch.delenv("PROBANT_HOME", raising=False)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert PreferenceFile().path == tmp_path / "probant/config.json"


@pytest.mark.parametrize(
    ("before", "provider", "kept"),
    [
        ({"provider": "local", "model": "a", "model_url": URL}, "local", True),
        ({"provider": "local", "model": "a", "model_url": URL}, "openai", False),
        ({"provider": "openai", "model": "a"}, None, False),
        ({"model": "a"}, "openai", True),
        ({"model": "a", "model_url": URL}, "local", True),
        ({"model": "a", "model_url": URL}, "openai", False),
    ],
)
def test_a_model_and_url_go_with_their_provider(settings, before, provider, kept):
    for name, value in before.items():
        settings.write(name, value)
    settings.write("provider", provider)
    assert settings.read() == (before if kept else {}) | ({"provider": provider} if provider else {})


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("model", "sk-ant-api03-0123456789abcdef", "seems to hold a key"),
        ("model", "a-key-of-no-known-shape", "seems to hold a key"),
        ("model_url", "http://me:hunter2@127.0.0.1/v1", "seems to hold a key"),
        ("model_url", f"{URL}?api-key=1", "seems to hold a key"),
        ("model_url", "localhost:8080", "should look like"),
        ("model_url", "http://127.0.0.1:port", "should look like"),
        ("provider", "claude", "one of anthropic, openai"),
        ("model", "a\x1b[2J", "one line of text"),
        ("key", "abc", "no such setting"),
    ],
)
def test_a_bad_value_is_refused_and_not_repeated(settings, monkeypatch, name, value, message):
    monkeypatch.setenv("PROBANT_LOCAL_API_KEY", "a-key-of-no-known-shape")
    with pytest.raises(UsageError, match=message) as raised:
        settings.write(name, value)
    assert value not in str(raised.value)
    assert not settings.path.exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"{", "is damaged: it is not JSON"),
        (b"\xff\xff\xff", "is damaged: it is not JSON"),
        (b"[]", 'no "version"'),
        (b'{"version": 1, "model": 4}', "is damaged: the model should be"),
        (b'{"version": 2}', "Upgrade probant"),
    ],
)
def test_a_damaged_file_is_named_and_left_alone(settings, content, message):
    settings.path.write_bytes(content)
    for use in (settings.read, lambda: settings.write("model", "a")):
        with pytest.raises(UsageError, match=rf"config\.json .*{message}"):
            use()
    assert settings.path.read_bytes() == content


def test_a_home_that_is_a_file(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("PROBANT_HOME", str(tmp_path / "file"))
    with pytest.raises(UsageError, match="set PROBANT_HOME"):
        PreferenceFile().write("model", "a")
