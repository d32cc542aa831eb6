"""The user's own provider, model and model URL, in a file that never holds a key."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from probant_core import UsageError
from probant_core.members import KEY_VARIABLES

VERSION = 1
NAMES = ("provider", "model", "model_url")

_MAX_BYTES = 64 * 1024
_LOOKS_LIKE_A_KEY = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-[\w-]{16,}|(?:gsk_|hf_|xai-)[A-Za-z0-9]{24,}|AIza[\w-]{30,})"
    r"|://[^/]*@"
    r"|(?i:[?&][\w-]*(?:key|token|secret|password)=)"
)


class PreferenceFile:
    """Implements core's `Preferences`. A file that it cannot read is never overwritten."""

    def __init__(self) -> None:
        self.path = _home() / "config.json"

    def read(self) -> dict[str, str]:
        """The settings that are set. Raises `UsageError` for a damaged file."""
        stored = self._load()
        return {name: stored[name] for name in NAMES if stored.get(name) is not None}

    def write(self, name: str, value: str | None) -> None:
        """Sets a setting, or with None unsets it. Raises `UsageError`.

        Changing the provider unsets the model and URL. Otherwise the new provider's key would be sent to the old URL.
        """
        if name not in NAMES:
            raise UsageError(f"There is no such setting. Use one of {', '.join(NAMES)}.")
        value = value if value is None else value.strip()
        if value is not None and (problem := _problem_with(name, value)):
            raise UsageError(f"Nothing was stored: {problem}.")
        old = self._load()
        new = old | {name: value}
        old_provider = old.get("provider") or ("local" if old.get("model_url") else None)
        if name == "provider" and value != old.get("provider") and old_provider not in (None, value):
            new |= {"model": None, "model_url": None}
        self._save({key: kept for key, kept in new.items() if kept is not None})

    def _load(self) -> dict[str, Any]:
        try:
            with self.path.open("rb") as file:
                stored = json.loads(file.read(_MAX_BYTES))
        except FileNotFoundError:
            return {"version": VERSION}
        except OSError as error:
            raise UsageError(f"Cannot read {self.path}: {error.strerror}. Fix that, or set PROBANT_HOME.") from None
        except (ValueError, RecursionError):
            raise self._damaged("it is not JSON") from None
        version = stored.get("version") if isinstance(stored, dict) else None
        if type(version) is not int or version < 1:
            raise self._damaged('it has no "version"')
        if version > VERSION:
            raise UsageError(f"{self.path} is in format {version}, and this probant reads {VERSION}. Upgrade probant.")
        for name in NAMES:
            if stored.get(name) is not None and (problem := _problem_with(name, stored[name])):
                raise self._damaged(problem)
        return dict(stored)

    def _damaged(self, cause: str) -> UsageError:
        return UsageError(f"{self.path} is damaged: {cause}. Fix it, or delete it and run `probant config` again.")

    def _save(self, settings: dict[str, Any]) -> None:
        import tempfile

        target = Path(os.path.realpath(self.path))  # It may be a link into the user's dotfiles.
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=target.parent) as folder:
                draft = Path(folder, target.name)
                with draft.open("w", encoding="utf-8") as file:
                    file.write(json.dumps(settings, indent=2) + "\n")
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(target)
        except OSError as error:
            raise UsageError(f"Cannot write {self.path}: {error.strerror}. Fix that, or set PROBANT_HOME.") from None


def _home() -> Path:
    if home := os.environ.get("PROBANT_HOME"):
        return Path(os.path.expanduser(home))  # noqa: PTH111 - Path.expanduser can raise.
    import platformdirs

    return platformdirs.user_config_path("probant", appauthor=False)


def _problem_with(name: str, value: object) -> str | None:
    """What is wrong with a value, without quoting it."""
    label = name.replace("_url", " URL")
    if not isinstance(value, str) or not 0 < len(value) <= 2000 or not value.isprintable():
        return f"the {label} should be one line of text"
    keys = [os.environ.get(variable, "").strip() for variable in KEY_VARIABLES.values()]
    if _LOOKS_LIKE_A_KEY.search(value) or any(len(key) >= 16 and key in value for key in keys):
        return f"the {label} seems to hold a key, which belongs in the environment or in `probant auth set`"
    if name == "provider" and value not in KEY_VARIABLES:
        return f"the provider should be one of {', '.join(KEY_VARIABLES)}"
    if name == "model_url" and not _is_url(value):
        return "the model URL should look like http://127.0.0.1:11434/v1"
    return None


def _is_url(text: str) -> bool:
    with suppress(ValueError):
        parts = urlsplit(text)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and " " not in text
    return False
