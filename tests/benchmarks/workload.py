"""The benchmarks' app, a guest list, and the same checks of it as claims and as Playwright tests."""

import json
import time
import uuid
from collections import defaultdict
from contextlib import contextmanager

from support.site import Reply, Site, data, page, script

STYLE = """body { font: 17px system-ui; margin: 2rem auto; max-width: 60rem; background: #faf6ef }
nav { padding: 1rem; border-radius: 8px; background: #234 } nav a { color: white; margin-right: 1rem }
ol { columns: 3 } li { padding: .5rem; border-bottom: 1px solid #dcb }
input, button { font: inherit; padding: .4rem }"""
SCRIPT = """let guests = [];
const show = () => { list.innerHTML = guests.filter(g => g.includes(find_.value)).map(g => `<li>${g}`).join("") };
const take = async (answer) => { guests = await (await answer).json(); show() };
find_.oninput = show;
form.onsubmit = async (event) => {
  event.preventDefault();
  if (!who.value) return say("Who is coming?");
  await take(post("/guests", who.value));
  form.reset();
  say("Invited");
};
take(fetch("/guests"));"""
TOP = "<link rel=stylesheet href=/style.css><nav><a href=/>Guests</a><a href=/venue>Venue</a></nav>"
HOME = """<form id=form><label>Guest <input id=who></label> <button>Invite</button></form>
<input id=find_ placeholder=Find><ol id=list></ol><script src=/list.js></script>"""


@contextmanager
def serve(delay_ms):
    """Each visitor has a list of their own, and every answer comes this much later."""
    lists = defaultdict(lambda: [f"Table {n // 10} seat {n % 10}" for n in range(30)])

    def guests(request):
        visitor = request.headers.get("cookie", f"v={uuid.uuid4().hex}")
        lists[visitor] += [request.body] * (request.method == "POST")
        return data(lists[visitor], Set_Cookie=visitor)

    def late(route):
        return lambda request: time.sleep(delay_ms / 1000) or (route(request) if callable(route) else route)

    routes = {"/": page(TOP + HOME), "/venue": page(f"{TOP}<h1>The old mill</h1>"), "/guests": guests}
    routes |= {"/style.css": Reply(200, STYLE, "text/css"), "/list.js": script(SCRIPT)}
    with Site() as site:
        site.routes = {path: late(route) for path, route in routes.items()}
        yield site.url


def _steps(number):
    """Six steps, each with the line of Playwright Test that does the same."""

    def sees(text, *, absent=False):
        line = f"expect(page.locator('body')){'.not' * absent}.toContainText({text!r})"
        return {"expect_no_text" if absent else "expect_text": text}, line

    def rows(count):
        return {"expect_count": {"css": "li", "count": count}}, f"expect(page.locator('li')).toHaveCount({count})"

    def click(role, name):
        return {"click": {"role": role, "name": name}}, f"page.getByRole({role!r}, {{ name: {name!r} }}).click()"

    def fill(way, name, value):
        return {"fill": {way: name, "value": value}}, f"page.getBy{way.title()}({name!r}).fill({value!r})"

    name, invite = fill("label", "Guest", f"Guest {number}"), click("button", "Invite")
    kinds = [
        [name, invite, sees("Invited"), ({"reload": True}, "page.reload()"), sees(f"Guest {number}")],
        [invite, sees("Who is coming?"), name, invite, rows(31)],
        [
            fill("placeholder", "Find", "Table 1"),
            rows(10),
            sees("Table 2", absent=True),
            click("link", "Venue"),
            sees("mill"),
        ],
    ]
    return [({"goto": "/"}, "page.goto('/')"), *kinds[number % 3]]


def plan(url, claims, parallel=1):
    """In the part of the language that provepr reads too."""
    listed = [{"id": f"c{n}", "says": "It works", "steps": [step for step, _ in _steps(n)]} for n in range(claims)]
    return json.dumps({"base_url": url, "parallel": parallel, "claims": listed}, indent=1)


def playwright_files(url, claims, parallel):
    """A config that keeps video and a screenshot of failures, and the tests."""
    use = {"baseURL": url, "video": "retain-on-failure", "screenshot": "only-on-failure"}
    config = {"fullyParallel": True, "workers": parallel, "reporter": "dot", "use": use}
    bodies = (" ".join(f"await {line};" for _, line in _steps(n)) for n in range(claims))
    tests = "\n".join(f"test('c{n}', async ({{ page }}) => {{ {body} }});" for n, body in enumerate(bodies))
    return {
        "playwright.config.js": f"module.exports = {json.dumps(config)};",
        "guests.spec.js": f"const {{ test, expect }} = require('@playwright/test');\n{tests}",
    }
