import pytest

from probant_core._schema.facts import ActiveMock, Document, PageEvent, Request
from probant_core._verdict.faults import (
    error_page,
    is_broken,
    is_mocked,
    mock_for,
    page_event_allowed,
    unused_mock,
    url_allowed,
    went_wrong,
)

APP = "http://app.test"
RESET = "net::ERR_CONNECTION_RESET"

REQUESTS = {
    "an answer is fine": (Request(status=200), "fine"),
    "so is one still to come": (Request(), "fine"),
    "a 4xx is only listed": (Request(status=499), "listed"),
    "even if it breaks off": (Request(status=404, failure=RESET), "listed"),
    "a 5xx is a fault": (Request(status=500), "fault"),
    "even if the page then drops it": (Request(status=500, failure="net::ERR_ABORTED"), "fault"),
    "so is no answer": (Request(failure=RESET), "fault"),
    "and half of one": (Request(status=200, failure=RESET), "fault"),
    "the page may call a request off": (Request(failure="net::ERR_ABORTED"), "fine"),
    "a stream may break off": (Request(kind="eventsource", status=200, failure=RESET), "fine"),
    "but has to begin": (Request(kind="eventsource", failure=RESET), "fault"),
}


@pytest.mark.parametrize(("seen", "standing"), REQUESTS.values(), ids=REQUESTS)
def test_which_requests_are_faults(seen, standing):
    assert (went_wrong(seen), is_broken(seen)) == (standing != "fine", standing == "fault")


FAKED = {
    "its status": (ActiveMock(f"{APP}/a", status=500, hits=1), Request(url=f"{APP}/a", status=500), True),
    "its outage": (ActiveMock(f"{APP}/a", fail=True, hits=1), Request(url=f"{APP}/a", failure=RESET), True),
    "another status": (ActiveMock(f"{APP}/a", status=500, hits=1), Request(url=f"{APP}/a", status=502), False),
    "another address": (ActiveMock(f"{APP}/a", status=500, hits=1), Request(url=f"{APP}/b", status=500), False),
    "another method": (ActiveMock(f"{APP}/a", "PUT", 500, hits=1), Request(url=f"{APP}/a", status=500), False),
    "before it matched": (ActiveMock(f"{APP}/a", status=500), Request(url=f"{APP}/a", status=500), False),
    "only delayed": (ActiveMock(f"{APP}/a", delay=1, hits=1), Request(url=f"{APP}/a", failure=RESET), False),
}


@pytest.mark.parametrize(("mock", "seen", "mocked"), FAKED.values(), ids=FAKED)
def test_a_mock_excuses_only_what_it_made(mock, seen, mocked):
    assert is_mocked(seen, [mock]) is mocked


def test_the_latest_mock_takes_a_request():
    wide, narrow = ActiveMock(f"{APP}/**"), ActiveMock(f"{APP}/a", "POST")
    assert mock_for("POST", f"{APP}/a", [wide, narrow]) is narrow
    assert mock_for("GET", f"{APP}/a", [wide, narrow]) is wide
    assert mock_for("GET", "http://other.test/a", [wide, narrow]) is None


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [("/ads/*", True), ("**/ads/**", True), (f"{APP}/**", True), ("app.test", True), ("/ads", False), ("ads", False)],
)
def test_allowing_an_address(entry, allowed):
    assert url_allowed(f"{APP}/ads/1?size=2", [entry]) is allowed


REMARKS = {
    "by its text": (PageEvent("page_error", "Error: no widget"), "no widget", True),
    "by its script": (PageEvent("page_error", "Error", url=f"{APP}/ads/a.js"), "/ads/*", True),
    "not by its page": (PageEvent("page_error", "Error", url=f"{APP}/ads/list"), "/ads/*", False),
    "not by other text": (PageEvent("page_error", "Error: no total"), "no widget", False),
}


@pytest.mark.parametrize(("page_event", "entry", "allowed"), REMARKS.values(), ids=REMARKS)
def test_allowing_an_error(page_event, entry, allowed):
    assert page_event_allowed(page_event, [entry]) is allowed


PAGES = {
    "no document": (None, False),
    "a 200": (Document(Request(status=200)), False),
    "a 404": (Document(Request(status=404)), True),
    "a declared 404": (Document(Request(status=404, expected=True)), False),
    "a refused POST": (Document(Request("POST", status=422)), False),
    "a refused GET form": (Document(Request(status=422), submitted=True), False),
    "a form's 500": (Document(Request("POST", status=500), submitted=True), True),
    "no answer": (Document(Request(failure=RESET)), True),
}


@pytest.mark.parametrize(("document", "refused"), PAGES.values(), ids=PAGES)
def test_which_pages_cannot_be_checked(document, refused):
    assert (error_page(document) is not None) is refused


def test_an_error_page_says_how_to_declare_it():
    assert "`expect_status: 403`" in error_page(Document(Request(status=403))).hint


def test_an_unused_mock_names_what_was_sent_instead():
    sent = [Request(url=f"{APP}/search?q=a")]
    assert unused_mock(ActiveMock(f"{APP}/search"), sent).near == ("the page sent GET /search?q=a",)
    assert unused_mock(ActiveMock(f"{APP}/search", hits=1), sent) is None
    assert unused_mock(ActiveMock(f"{APP}/search", optional=True), sent) is None
