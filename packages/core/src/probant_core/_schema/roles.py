"""The ARIA roles that a locator can name."""

_ROLES = """
    alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox
    complementary contentinfo definition deletion dialog directory document emphasis feed figure form generic grid
    gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar menuitem
    menuitemcheckbox menuitemradio meter navigation none note option paragraph presentation progressbar radio
    radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong
    subscript superscript switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid
    treeitem
"""
ROLES = frozenset(_ROLES.split())

_MISTAKEN_FOR = {
    "button": "btn submit",
    "cell": "td",
    "columnheader": "th",
    "combobox": "select dropdown",
    "contentinfo": "footer",
    "dialog": "modal popup",
    "heading": "header title h1 h2 h3 h4 h5 h6",
    "img": "image",
    "link": "a anchor",
    "list": "ul ol",
    "listitem": "li item",
    "navigation": "nav",
    "paragraph": "p",
    "row": "tr",
    "textbox": "input textarea textfield field",
}


def known_role(written: str) -> str:
    """The role in lower case. One that no element can have would make every negative check pass, so it is refused."""
    role = written.strip().lower()
    if role in ROLES:
        return role
    if "${" in written:
        return written
    from difflib import get_close_matches

    close = [name for name, words in _MISTAKEN_FOR.items() if role in words.split()]
    close += get_close_matches(role[:40], sorted(ROLES), n=1, cutoff=0.75)
    remedy = f"did you mean {close[0]}?" if close else "use one such as button, link, heading or textbox"
    raise ValueError(f'"{written[:60]}" is not an ARIA role; {remedy}')
