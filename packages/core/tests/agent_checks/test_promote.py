"""Which typed text a promoted claim makes unique, so that it can run again."""

import pytest

from probant_core._agent_checks.promote import with_unique_text


def fill(value):
    return {"fill": {"label": "Field", "value": value}}


UNIQUE = {
    "typed and asserted": ("milk", "Added milk", "milk ${PROBANT_UNIQUE}", "Added milk ${PROBANT_UNIQUE}"),
    "an address stays one": ("a@bc.de", "a@bc.de", "a${PROBANT_UNIQUE}@bc.de", "a${PROBANT_UNIQUE}@bc.de"),
    "not asserted": ("milk", "Saved", "milk", "Saved"),
    "only a part of a word": ("milk", "milkshake", "milk", "milkshake"),
    "a number": ("42.50", "$42.50", "42.50", "$42.50"),
    "a secret": ("${WORD}", "${WORD}", "${WORD}", "${WORD}"),
}


@pytest.mark.parametrize(("typed", "asserted", "new_typed", "new_asserted"), UNIQUE.values(), ids=UNIQUE)
def test_which_text_is_made_unique(typed, asserted, new_typed, new_asserted):
    assert with_unique_text([fill(typed), {"expect_text": asserted}]) == [
        fill(new_typed),
        {"expect_text": new_asserted},
    ]
