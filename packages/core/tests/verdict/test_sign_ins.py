import pytest

from probant_core._verdict.sign_ins import Doubt, doubt_after, is_let_in, must_sign_in_again

BEFORE = {"sessionid": "a", "csrftoken": "b", "theme": "dark"}
DOUBTS = {
    "nothing changed": (BEFORE | {"new": "x"}, ["GET /"], Doubt.NONE),
    "a setting changed": (BEFORE | {"theme": "light"}, [], Doubt.TOUCHED),
    "a forgery token is no credential": (BEFORE | {"csrftoken": "c"}, [], Doubt.TOUCHED),
    "the credential changed": (BEFORE | {"sessionid": "c"}, [], Doubt.ROTATED),
    "it was cleared": (BEFORE | {"sessionid": ""}, [], Doubt.ENDED),
    "the server may have ended it": (BEFORE, ["POST /accounts/sign-out"], Doubt.ENDED),
    "or deleted it": (BEFORE, ["DELETE /api/session"], Doubt.ENDED),
}


@pytest.mark.parametrize(("after", "requests", "doubt"), DOUBTS.values(), ids=DOUBTS)
def test_what_a_claim_suggests_about_its_sign_in(after, requests, doubt):
    assert doubt_after(BEFORE, after, requests) is doubt


DOORS = {
    "let in": ((200, ""), (302, "/login?next=/a"), True),
    "sent away like a stranger": ((302, "/login?next=/b"), (302, "/login?next=/a"), False),
    "refused like one": ((401, ""), (401, ""), False),
    "a public page cannot tell": ((200, ""), (200, ""), None),
    "nor a redirect for everyone": ((302, "/en/"), (302, "/en/"), None),
    "nor a page that is closed to all": ((403, ""), (403, ""), None),
}


@pytest.mark.parametrize(("member", "stranger", "let_in"), DOORS.values(), ids=DOORS)
def test_what_a_page_says_about_a_sign_in(member, stranger, let_in):
    assert is_let_in(member, stranger) is let_in


AGAIN = {
    "the app still lets it in": (Doubt.ENDED, True, False, False),
    "the app does not": (Doubt.TOUCHED, False, True, True),
    "it looks ended": (Doubt.ENDED, None, True, True),
    "it may have rotated": (Doubt.ROTATED, None, False, True),
    "but that is no reason to seed twice": (Doubt.ROTATED, None, True, False),
}


@pytest.mark.parametrize(("doubt", "let_in", "seeds", "again"), AGAIN.values(), ids=AGAIN)
def test_when_to_sign_in_again(doubt, let_in, seeds, again):
    assert must_sign_in_again(doubt, let_in, seeds=seeds) is again
