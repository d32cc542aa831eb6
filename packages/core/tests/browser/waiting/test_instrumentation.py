"""The scripts that probant adds to a page change nothing that the app can rely on."""

import pytest

from support.cases import Case, button
from support.site import page, script

GO = "click: Go | expect_text: Done"
ROUTES = {"/strict.js": script("go.onclick = () => setTimeout(() => fetch('/broken'), 300)")}


def holds(*facts):
    checks = "".join(f"if (!({fact})) throw new Error('fact {number}');" for number, fact in enumerate(facts))
    return Case(button(f"{checks} say('All hold')"), "click: Go | expect_text: All hold")


CASES = {
    "timers": holds(
        "setTimeout(Date) + 1 === setTimeout(Date)",
        "await new Promise((r) => setTimeout((a, b) => r(a + b), 0, 1, 2)) === 3",
        "await new Promise((r) => setTimeout(function () { 'use strict'; r(this) })) === window",
        "await new Promise((r) => { clearInterval(setTimeout(r, 0, false)); setTimeout(r, 30, true) })",
        "await new Promise(requestAnimationFrame) > 0",
        "await new Promise((r) => setTimeout('window.ran = true') && setTimeout(() => r(window.ran), 20))",
    ),
    "functions look native": holds(
        "[setTimeout, fetch, WebSocket].every((f) => /native code/.test(Function.prototype.toString.call(f)))",
        "fetch.name === 'fetch' && setTimeout.length === 1",
        "!Object.keys(window).some((key) => /probant/.test(key))",
    ),
    "sockets": holds(
        "(window.Mine = class extends WebSocket {}, window.mine = new Mine(`ws://${location.host}/socket`))",
        "mine instanceof Mine && mine instanceof WebSocket && WebSocket.OPEN === 1",
        "WebSocket.prototype.constructor === WebSocket",
    ),
    "bodies": holds(
        "(window.refusal = await fetch('/invalid')).bodyUsed === false",
        "(await refusal.json()).error === 'not accepted'",
        "await (await fetch('/')).json().catch((error) => error instanceof SyntaxError)",
    ),
    "a rejection that is caught": Case(
        button("fetch('nothing:').catch(() => {}); new Response('{').json().catch(() => {})"), GO
    ),
    "a rejection that is not": Case(button("new Response('{').json()"), GO, "SyntaxError"),
    "one that the page takes care of": Case(
        button("onunhandledrejection = (e) => e.preventDefault(); fetch('nothing:')"), GO
    ),
    "a throw in a timer": Case(button("setTimeout(() => null.x)"), GO, "TypeError"),
    "strict content policy": Case(
        page("<button id=go>Go</button><script src=/strict.js></script>", Content_Security_Policy="default-src 'self'"),
        "click: Go | expect_text: Go",
        "answered 500",
    ),
    "frames with no scripts, or not yet loaded": Case(
        button("", "<iframe sandbox src=/></iframe><iframe loading=lazy src=/ style='margin-top: 9000px'></iframe>"),
        f"{GO} | expect_no_text: Error",
    ),
    "a page that replaces the built-ins": Case(
        button(
            "setTimeout(() => post('/broken'), 300)",
            "<script>Error.stackTraceLimit = 0; var MessageChannel = 3; performance.now = () => 0</script>",
        ),
        GO,
        "answered 500",
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_verdict(name, results):
    CASES[name].check(results[name])
