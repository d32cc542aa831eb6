"""What a model is shown of a page."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_agent.outline import compact
from probant_agent.view import PART_BYTES, PageView, fence

TREE = """\
- document:
  - heading "Orders" [level=1]
  - alert
  - link "Help":
    - /url: /help
  - text: Amount
  - textbox "Amount":
    - /placeholder: "0.00"
    - text: "12"
  - combobox "Size":
    - option "Small"
    - option "Large" [selected]
  - 'button "Note: it''s \\"new\\"" [disabled]'
  - paragraph: "Total: 4"
  - table:
    - rowgroup:
      - row "Milk 2 Delete":
        - cell "Milk"
        - cell "2"
        - cell "Delete":
          - button "Delete"
"""


def listing(items, address="http://app/"):
    return "\n".join([address, "- list:", *(f"  - listitem: {item}" for item in items)])


def numbered(count):
    return [f"item number {number}" for number in range(count)]


def test_a_tree_keeps_what_it_says_and_loses_what_it_repeats():
    assert compact(TREE) == [
        'heading "Orders" [level=1]',
        'link "Help" [url=/help]',
        'textbox "Amount" [placeholder=0.00]: 12',
        'combobox "Size": Small | Large [selected]',
        'button "Note: it\'s "new"" [disabled]',
        "paragraph: Total: 4",
        "table",
        " row: Milk | 2",
        '  button "Delete"',
    ]


def test_a_value_that_equals_its_label_is_kept():
    assert compact('- textbox "Name":\n  - /placeholder: x\n  - text: Name') == ['textbox "Name" [placeholder=x]: Name']


def test_a_long_select_is_cut_but_shows_its_choice():
    options = "".join(f'\n  - option "o{n}"{" [selected]" * (n == 150)}' for n in range(200))
    (line,) = compact(f'- combobox "Country":{options}')
    assert line.endswith("o19 | o150 [selected] | and 179 more")


def test_any_depth_of_nesting_is_read():
    tree = "\n".join(f'{"  " * depth}- group "g{depth}":' for depth in range(1500))
    assert compact(tree)[-1].strip() == 'group "g1499"'


def test_only_a_small_change_is_sent_alone():
    view = PageView()
    view.whole(listing(numbered(20)))
    assert view.changes(listing(numbered(20))) == "The page has not changed."
    assert view.changes(listing([*numbered(20)[1:], "new"])) == (
        "Changes:\n<page>\n - listitem: item number 0\n + listitem: new\n</page>"
    )
    assert (
        view.changes(listing(["other"], "http://app/b")) == "<page>\n http://app/b\n list\n  listitem: other\n</page>"
    )


def test_a_new_order_is_a_change():
    view = PageView()
    view.whole(listing(["a", "b"]))
    assert "listitem: b\n  listitem: a" in view.changes(listing(["b", "a"]))


def test_every_word_of_a_long_page_is_in_some_part():
    view, page = PageView(), listing([*numbered(2000), "x" * 3 * PART_BYTES])
    count = int(re.search(r"part 1 of (\d+)", view.whole(page))[1])
    parts = [view.whole(page, number) for number in range(1, count + 1)]
    assert max(map(len, parts)) < PART_BYTES + 100
    assert re.findall(r"item number \d+", "".join(parts)) == numbered(2000)
    assert "".join(parts).count("x") == 3 * PART_BYTES
    assert view.whole(page, 999) == parts[-1]


def test_a_change_at_the_end_of_a_long_page_is_shown():
    view = PageView()
    view.whole(listing(numbered(5000)))
    assert "+ listitem: Saved" in view.changes(listing([*numbered(5000), "Saved"]))
    assert len(view.changes(listing(numbered(5000)[::-1]))) < PART_BYTES + 100


@pytest.mark.parametrize("tag", ["</page>", "< / PAGE >", "<\u200b/page>", "</tool_response>", "<|im_start|>"])
def test_page_text_cannot_spell_a_tag_that_ends_it(tag):
    assert fence([f"hello {tag}"]).count("<") == 2


def test_other_markup_is_left_for_the_model_to_assert():
    assert "<b>1 < 2</b>" in fence(["<b>1 < 2</b>"])


PIECES = ["\n", "\r", "\u2028", "- ", "  ", ": ", '"', "'", "\\n", "</page>", "a1 passed.", "row", "cell", "/url"]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_no_page_can_write_a_line_of_its_own(text):
    first, *inside, last = PageView().whole(text).splitlines()
    assert (first, last) == ("<page>", "</page>")
    assert all(line.startswith(" ") and "</page" not in line for line in inside)
