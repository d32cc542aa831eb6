"""The other members, each loaded when it is first needed, and the choice of a model."""

import json
import os
import re
import shlex
import sys
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from probant_core._errors import NoModelError, UsageError
from probant_core._process.model_keys import KEY_VARIABLES
from probant_core.ports import AgentBackend, KeyStore, ModelChoice, Preferences, Server

_MEMBERS = {"keys": "credentials", "preferences": "credentials", "agent": "agent", "server": "mcp"}
_CORE_FOLDER = "packages/core"


class MissingMemberError(NoModelError):
    """A member is not installed, or not whole."""


def key_store() -> KeyStore:
    """Model keys: the environment, and then the keychain."""
    return cast("KeyStore", _load("keys"))


def preferences() -> Preferences:
    """The user's own provider, model and model URL."""
    return cast("Preferences", _load("preferences"))


def agent_backend() -> AgentBackend:
    """What runs agent checks."""
    return cast("AgentBackend", _load("agent"))


def mcp_server() -> Server:
    """What `probant mcp` starts."""
    return cast("Server", _load("server"))


async def list_models(provider: str | None = None, url: str | None = None) -> list[str]:
    """The ids of the models that the provider offers now. Raises `UsageError`."""
    import asyncio

    choice = await asyncio.to_thread(choose_model, provider, None, url, need_model=False)
    return await agent_backend().models(choice)


def choose_model(provider: str | None, model: str | None, url: str | None, *, need_model: bool = True) -> ModelChoice:
    """The arguments, and then the user's preferences. It may wait a few seconds for a keychain.

    Raises `NoModelError` for what is missing, and `UsageError` for what is wrong.
    """
    stored = _stored()
    owner = stored.get("provider") or ("local" if "model_url" in stored else None)
    provider = provider or owner or ("local" if url else _provider_with_a_key())
    if provider not in KEY_VARIABLES:
        raise UsageError(f"There is no such provider. Use one of {', '.join(KEY_VARIABLES)}.")
    if owner in (None, provider):
        model, url = model or stored.get("model"), url or stored.get("model_url")
    if url:
        _check_url(url)
    elif provider == "local":
        raise NoModelError(
            "The provider local needs its server's address. Pass --model-url, such as http://127.0.0.1:11434/v1, "
            "or store it with `probant config model-url URL`."
        )
    key = _key(provider)
    if need_model and not model:
        raise NoModelError(
            f"No model is chosen for {provider}. Pass --model, or store one with `probant config model MODEL`. "
            f"`probant models {provider}` lists them."
        )
    return ModelChoice(provider, model or "", key, url or None)


def origin() -> str | None:
    """Where this copy came from, as pip takes it: `git+URL@COMMIT`, a folder, or the URL of an archive or wheel.

    That is the whole repository, even if only core was installed from it. None if the installer left no record.
    """
    installed = _installed()
    try:
        record = json.loads((installed and installed.read_text("direct_url.json")) or "")
        url = re.sub(r"^(https?://)[^/]*@", r"\1", record["url"])  # A token must not reach a message or a workflow.
        if vcs := record.get("vcs_info"):
            return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    except (ValueError, LookupError, TypeError):
        return None
    if "dir_info" not in record:
        return url
    from urllib.request import url2pathname

    folder = Path(url2pathname(urlsplit(url).path))
    return str(folder.parents[1] if folder.match(_CORE_FOLDER) else folder)


def _load(name: str) -> Any:
    """With both the bundle and its members installed an entry point is listed twice, and either will do."""
    member = _MEMBERS[name]
    entry = next(iter(metadata.entry_points(group="probant", name=name)), None)
    if entry is None:
        raise MissingMemberError(f"probant-{member} is not installed. {_how_to_install(member)}")
    try:
        return entry.load()()
    except ImportError as error:
        raise MissingMemberError(f"probant-{member} cannot be loaded ({error}). {_how_to_install(member)}") from None


def _installed() -> metadata.Distribution | None:
    for name in ("probant-core", "probant"):
        with suppress(metadata.PackageNotFoundError):
            return metadata.distribution(name)
    return None


def _how_to_install(member: str) -> str:
    """Never by its bare name: probant is not on PyPI, where anyone could take that name."""
    installed, source = _installed(), origin()
    is_bundle = installed is not None and installed.name == "probant"
    if installed is None or source is None or (source.endswith(".whl") and not is_bundle):
        return f"Install packages/{member} from the same copy of probant's repository as the rest."
    if is_bundle:
        wanted = ["--force-reinstall", source]
    elif "://" in source:
        wanted = [f"{source}#subdirectory=packages/{member}"]
    else:
        wanted = [str(Path(source, "packages", member))]
    by_uv = (installed.read_text("INSTALLER") or "").strip() == "uv"
    pip = ["uv", "pip", "install", "--python", sys.executable] if by_uv else [sys.executable, "-m", "pip", "install"]
    return f"Install it with: {' '.join(map(_quoted, [*pip, *wanted]))}"


def _quoted(word: str) -> str:
    return shlex.quote(word) if os.name != "nt" else f'"{word}"' if " " in word else word


def _stored() -> Mapping[str, str]:
    try:
        return preferences().read()
    except MissingMemberError:
        return {}
    except UsageError as error:  # Under `run`, damaged preferences must not keep the claims from running.
        raise NoModelError(str(error)) from None


def _provider_with_a_key() -> str:
    found = {provider: name for provider, name in KEY_VARIABLES.items() if os.environ.get(name, "").strip()}
    if len(found) == 1:
        return next(iter(found))
    cause = f"{' and '.join(found.values())} are set, so the provider is unclear" if found else "No provider is chosen"
    raise NoModelError(
        f"{cause}. Pass --provider ({', '.join(KEY_VARIABLES)}), or store one with `probant config provider NAME`."
    )


def _check_url(url: str) -> None:
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url):
            return
    raise UsageError("The model's URL is not an http or https address. Write it like http://127.0.0.1:11434/v1.")


def _key(provider: str) -> str | None:
    variable = KEY_VARIABLES[provider]
    key = os.environ.get(variable, "").strip()
    if not key:
        try:
            found = key_store().find(provider)
        except NoModelError as error:
            if provider == "local":
                return None
            if isinstance(error, MissingMemberError):
                raise NoModelError(f"There is no key for {provider}. Set {variable}. For a keychain: {error}") from None
            raise
        if found is None:
            if provider == "local":
                return None
            raise NoModelError(f"There is no key for {provider}. Set {variable}, or run `probant auth set {provider}`.")
        key = found.value
    if not re.fullmatch(r"[!-~]+", key):  # An HTTP client would refuse it in an error that quotes it.
        raise NoModelError(f"The key for {provider} has a space or an odd character in it. Set {variable} to it alone.")
    return key
