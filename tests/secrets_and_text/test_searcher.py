"""The search must be able to fail, or the sweep shows nothing."""

import gzip
import io
import zipfile

from secrets_and_text.echo_app import AWKWARD, FORMS, b64
from secrets_and_text.searcher import Secrets


def test_it_finds_every_form_wherever_it_is_put(tmp_path):
    secrets = Secrets()
    secret, packed = secrets.make("planted", AWKWARD), io.BytesIO()
    secrets.make("absent", AWKWARD)
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner", gzip.compress(secret.encode("utf-16")))
    (tmp_path / secret[:10]).touch()
    places = {f"form {n}": f'<img src="data:;base64,{b64(f"a {form(secret)} b")}">' for n, form in enumerate(FORMS)}
    for name, place in (places | {"archive": packed.getvalue(), "name": tmp_path}).items():
        assert [leak.split()[0] for leak in secrets.found_in({name: place})] == ["planted"], name
