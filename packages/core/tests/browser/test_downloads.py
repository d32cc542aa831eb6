"""What `expect_download` reads in a file."""

import pytest

from support.site import Reply


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_file_with_a_byte_order_mark_is_read_as_text(on, site, encoding):
    content = "\ufeffcity\nZürich".encode(encoding)
    site["/file"] = Reply(200, content, "text/csv", {"Content-Disposition": 'attachment; filename="cities.csv"'})
    assert on("<a href=/file>Export</a>", "click: Export", "expect_download: {name: .csv, contains: Zürich}") == ""
