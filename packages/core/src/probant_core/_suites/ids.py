"""Makes a test's check id: readable, safe as a folder's name, and the same whichever other tests there are."""

import hashlib
import json
import re
import unicodedata

from probant_core._schema.suite_facts import TestCase

_MAX_SLUG = 36


def check_id_for(case: TestCase, title: str, digits: int = 6) -> str:
    """An id such as `a-note-is-saved-3f9c1e`. Pass a redacted `title`, since an id must hold no secret."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<!\S)@\S+", "", title)).encode("ascii", "ignore").decode()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain.lower().replace("'", "")))
    if len(slug) > _MAX_SLUG:
        slug = slug[: _MAX_SLUG + 1].rsplit("-", 1)[0][:_MAX_SLUG]
    digest = hashlib.sha256(json.dumps([case.project, case.file, case.titles, case.repeat]).encode()).hexdigest()
    return f"{slug or 'test'}-{digest[:digits]}"
