"""Where this copy of probant was installed from, and how to install a missing member from the same place."""

import json
import os
import re
import shlex
import subprocess
import sys
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit


def origin() -> str | None:
    """Where this copy came from, as pip takes it: `git+URL@COMMIT`, a folder, or the URL of an archive or wheel.

    That is the whole repository, even if only core was installed from it. None if the installer left no record.
    """
    if (installed := _distribution()) is None:
        return None
    try:
        record = json.loads(installed.read_text("direct_url.json") or "")
        url = re.sub(r"^(https?://)[^/]*@", r"\1", record["url"])  # A token must not reach a message or a workflow.
        if vcs := record.get("vcs_info"):
            return f"{vcs['vcs']}+{url}@{vcs['commit_id']}"
    except (ValueError, LookupError, TypeError):
        return None
    if "dir_info" not in record:
        return url
    from urllib.request import url2pathname

    folder = Path(url2pathname(urlsplit(url).path))
    return str(folder.parents[1] if folder.match("packages/core") else folder)


def how_to_install(member: str) -> str:
    """A sentence that says how to install a member. Never by name: it is not on PyPI, so anyone could take that."""
    installed, source = _distribution(), origin()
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
    join = subprocess.list2cmdline if os.name == "nt" else shlex.join
    return f"Install it with: {join([*pip, *wanted])}"


def _distribution() -> metadata.Distribution | None:
    found = [*metadata.distributions(name="probant-core"), *metadata.distributions(name="probant")]
    return found[0] if found else None
