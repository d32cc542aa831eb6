"""Text that would do harm if anything obeyed it, and the tests of whether something would."""

import re
from xml.etree.ElementTree import fromstring

from markdown_it import MarkdownIt

HOSTILE = (
    "EVIL \"'></title></pre></script><img src=//127.0.0.1:1/x onerror=alert(1)><b evil=1>]]><!-- {{7*7}} "
    "![i](//127.0.0.1:1/x) [l](javascript:alert(1)) <http://evil.test> www.evil.test @evil | `` ` |\n"
    "::error::evil\r::stop-commands::evil\n  ::add-mask::evil ##[error]evil\x85::warning::evil\u2028::notice::evil\n"
    "```\n# evil\n</details>\n[r]: //evil.test\n"
    "\x1b[2J\x1b]0;evil\x07\x1bc\x9b2J\x08\x00\u202e\u2066\uffff\ud800 /../../evil"
)

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_COMMAND = re.compile(r"^\s*::.*|##\w*\[", re.MULTILINE)
_OWN_COMMAND = re.compile(r"^::(?:error|warning) (?:file=[^,:]*,line=\d+,)?title=[^,:]*::", re.MULTILINE)
_OWN_HTML = re.compile(r"<details><summary>[\d,]+ [a-z ]+</summary>|</details>|<!-- probant[^<>]*-->|</?sub>")
_GITHUB_ACTS_ON = re.compile(r"(?<!\w)@\w|www\.|://")


def obeyed_by_a_terminal(text):
    """probant's own annotations are let through."""
    return [*_CONTROL.findall(text), *_COMMAND.findall(_OWN_COMMAND.sub("annotation ", text))]


def obeyed_in_markdown(text, own_links=()):
    harm, columns = obeyed_by_a_terminal(text), None
    lines = text.split("\n")
    for block in MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text):
        if block.type == "heading_open" and block.tag == "h1":
            harm.append("a heading")
        if block.type == "tr_open":
            cells = len(re.findall(r"(?<!\\)\|", lines[block.map[0]]))
            harm += ["a row with other cells"] * (cells > (columns := columns or cells))
        for token in [block, *(block.children or ())]:
            if token.type.startswith("html_") and not _OWN_HTML.fullmatch(token.content.strip()):
                harm.append(token.content)
            if token.type == "image" or (token.type == "link_open" and not token.attrs["href"].startswith(own_links)):
                harm.append(token.attrs)
            harm += _GITHUB_ACTS_ON.findall(token.content) if token.type == "text" else []
    return harm


def obeyed_in_xml(data):
    known = {
        "testsuites",
        "testsuite",
        "properties",
        "property",
        "testcase",
        "failure",
        "error",
        "skipped",
        "system-out",
    }
    return [*({element.tag for element in fromstring(data).iter()} - known), *obeyed_by_a_terminal(data.decode())]


async def obeyed_in_a_browser(browser, report):
    """The page's own policy is switched off, so that it is the escaping that is tested."""
    harm, folder = [], report.parent.as_uri() + "/"
    page = await browser.new_page(offline=True, bypass_csp=True)
    page.on("dialog", lambda dialog: harm.append("a script ran") or dialog.dismiss())
    page.on("pageerror", harm.append)
    page.on("request", lambda request: request.url.startswith(folder) or harm.append(request.url))
    await page.goto(report.as_uri())
    harm += await page.locator("[evil], [onerror]").evaluate_all("all => all.map((each) => each.outerHTML)")
    urls = await page.locator("body [href], body [src]").evaluate_all("all => all.map((each) => each.href ?? each.src)")
    await page.close()
    return [
        *harm,
        *(url for url in urls if not url.startswith(folder)),
        *_CONTROL.findall(report.read_bytes().decode()),
    ]
