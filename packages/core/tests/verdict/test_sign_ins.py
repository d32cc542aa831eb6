import pytest

from probant_core._verdict.sign_ins import SignInChange, is_signed_in, must_sign_in_again, sign_in_change

BEFORE = {"sessionid": "a", "csrftoken": "b", "theme": "dark"}
DOUBTS = {
    "nothing changed": (BEFORE | {"new": "x"}, ["GET /"], SignInChange.NONE),
    "a setting changed": (BEFORE | {"theme": "light"}, [], SignInChange.TOUCHED),
    "a forgery token is no credential": (BEFORE | {"csrftoken": "c"}, [], SignInChange.TOUCHED),
    "the credential changed": (BEFORE | {"sessionid": "c"}, [], SignInChange.ROTATED),
    "it was cleared": (BEFORE | {"sessionid": ""}, [], SignInChange.ENDED),
    "the server may have ended it": (BEFORE, ["POST /accounts/sign-out"], SignInChange.ENDED),
    "or deleted it": (BEFORE, ["DELETE /api/session"], SignInChange.ENDED),
}


@pytest.mark.parametrize(("after", "requests", "change"), DOUBTS.values(), ids=DOUBTS)
def test_what_a_claim_suggests_about_its_sign_in(after, requests, change):
    assert sign_in_change(BEFORE, after, requests) is change


DOORS = {
    "let in": ((200, ""), (302, "/login?next=/a"), True),
    "sent away like a stranger": ((302, "/login?next=/b"), (302, "/login?next=/a"), False),
    "refused like one": ((401, ""), (401, ""), False),
    "a public page cannot tell": ((200, ""), (200, ""), None),
    "nor a redirect for everyone": ((302, "/en/"), (302, "/en/"), None),
    "nor a page that is closed to all": ((403, ""), (403, ""), None),
}


@pytest.mark.parametrize(("member", "stranger", "signed_in"), DOORS.values(), ids=DOORS)
def test_what_a_page_says_about_a_sign_in(member, stranger, signed_in):
    assert is_signed_in(member, stranger) is signed_in


AGAIN = {
    "the app still lets it in": (SignInChange.ENDED, True, False, False),
    "the app does not": (SignInChange.TOUCHED, False, True, True),
    "it looks ended": (SignInChange.ENDED, None, True, True),
    "it may have rotated": (SignInChange.ROTATED, None, False, True),
    "but that is no reason to seed twice": (SignInChange.ROTATED, None, True, False),
}


@pytest.mark.parametrize(("change", "signed_in", "adds_data", "again"), AGAIN.values(), ids=AGAIN)
def test_when_to_sign_in_again(change, signed_in, adds_data, again):
    assert must_sign_in_again(change, signed_in, adds_data=adds_data) is again
