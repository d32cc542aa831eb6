"""Text and visibility mean what a person sees."""

import pytest

from support.failures import describe_failure
from support.site import Site, page

SHADOW = """<x-box id=@>{light}</x-box>
<script>document.getElementById("@").attachShadow({{mode: "{mode}"}}).innerHTML = "{inner}"</script>"""
FLIP = "<div style='transform-style:preserve-3d;transform:rotateY({}deg)'><p style='{}'>@</p></div>"
BACK = "backface-visibility:hidden;transform:rotateY(180deg)"

# In each, `@` stands for the case's own name.
UNSEEN = {
    "display-none": "<p hidden>@</p>",
    "visibility": "<p style='visibility:hidden'>@</p>",
    "opacity": "<div style='opacity:0'><p>@</p></div>",
    "filter": "<p style='filter:opacity(0)'>@</p>",
    "sr-only": "<p style='position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)'>@</p>",
    "clip-all": "<p style='clip-path:inset(50%)'>@</p>",
    "clip-side": "<p style='clip-path:inset(0 0 100% 0)'>@</p>",
    "flat-polygon": "<p style='clip-path:polygon(0 0,100% 0,100% 0,0 0)'>@</p>",
    "masked": "<p style='mask-image:linear-gradient(transparent,transparent)'>@</p>",
    "contained": "<div style='contain:paint;height:0'><p>@</p></div>",
    "unfilled": "<svg height=30><text y=20 fill=none>@</text></svg>",
    "dotted": "<p style='-webkit-text-security:disc'>@</p>",
    "scaled": "<p style='transform:scale(0)'>@</p>",
    "collapsed": "<div style='max-height:0;overflow:hidden'><p>@</p></div>",
    "grid-row": "<div style='display:grid;grid-template-rows:0fr'><div style='overflow:hidden'>@</div></div>",
    "details": "<details><summary>More</summary>@</details>",
    "dialog": "<dialog>@</dialog>",
    "popover": "<div popover>@</div>",
    "left-drawer": "<nav style='position:fixed;left:0;top:0;transform:translateX(-100%)'>@</nav>",
    "right-drawer": "<nav style='position:fixed;right:0;top:0;translate:100%;overflow:auto'>@</nav>",
    "parked-drawer": "<style>body{overflow-x:hidden}</style><nav style='position:absolute;left:100%'>@</nav>",
    "bottom-sheet": "<div style='position:fixed;top:100%'>@</div>",
    "far-left": "<p style='position:absolute;left:-9999px'>@</p>",
    "far-in-scroller": "<div style='overflow:auto;position:relative'>.<p style='position:absolute;top:0;left:-999px'>@",
    "next-slide": "<div style='overflow:hidden;display:flex'><p style='flex:0 0 100%'>.</p><p>@</p></div>",
    "skipped": "<div style='content-visibility:hidden;height:9px'><p>@</p></div>",
    "no-size": "<p style='font-size:0;padding:9px'>@</p>",
    "no-ink": "<p style='color:transparent'>@</p>",
    "indented": "<p style='text-indent:-9999px;overflow:hidden'>@</p>",
    "card-back": FLIP.format(0, BACK),
    "template": "<template>@</template><script type=text/plain>@</script>",
    "typed": "<input value=@><textarea>@</textarea><input placeholder=@>",
    "styled-select": "<select style='position:absolute;clip:rect(0,0,0,0)'><option>@</select>",
    "svg-title": "<svg width=9 height=9><title>@</title><defs><text>@</text></defs></svg>",
    "unslotted": SHADOW.format(light="<b>@</b>", mode="open", inner="."),
    "hidden-slot": SHADOW.format(light="<b>@</b>", mode="closed", inner="<p style='opacity:0'><slot></slot></p>"),
    "hidden-frame": "<iframe hidden srcdoc=@></iframe>",
    "empty-frame": "<iframe width=0 height=0 style='border:0' srcdoc=@></iframe>",
}
SEEN = {
    "aria-hidden": "<p aria-hidden=true>@</p>",
    "visible-again": "<div style='visibility:hidden'><p style='visibility:visible'>@</p></div>",
    "contents": "<div style='display:contents'>@</div>",
    "overflowing": "<div style='height:0'>@</div><br>",
    "scrolled-to": "<div style='height:30px;overflow:auto'><p style='margin-top:900px'>@</p></div>",
    "scrolled-across": "<div style='overflow:auto'><p style='margin-left:3000px;width:200px'>@</p></div>",
    "scrolled-back": "<div style='height:30px;overflow:auto;display:flex;flex-direction:column-reverse'>"
    "<p style='flex:0 0 900px'>.</p><p>@</p></div>",
    "escaping": "<div style='height:0;overflow:hidden'><p style='position:fixed;top:0;right:0'>@</p></div>",
    "half-clipped": "<p style='clip-path:inset(0 10% round 4px)' align=center>@</p>",
    "slanted": "<p style='clip-path:polygon(0 0,100% 0,90% 100%,0 100%)'>@</p>",
    "outlined": "<p style='color:transparent;-webkit-text-stroke:1px red'>@</p>",
    "own-fill": "<svg height=30 style='color:transparent'><text y=20>@</text></svg>",
    "raised": "<div style='opacity:0'><p popover=manual>@</p></div>"
    "<script>document.querySelector('[popover]').showPopover()</script>",
    "gradient": "<p style='color:transparent;background:linear-gradient(red,blue);background-clip:text'>@</p>",
    "card-turned": FLIP.format(180, BACK),
    "svg": "<svg height=30><text y=20>@</text></svg>",
    "submit": "<input type=submit value=@>",
    "open-root": SHADOW.format(light="", mode="open", inner="<p>@</p>"),
    "slotted": SHADOW.format(light="@", mode="open", inner="<p><slot></slot></p>"),
    "lazy": "<div style='margin-top:4000px;content-visibility:auto'><p>@</p></div>",
}


def page_of(cases):
    return "".join(f"<section>{html.replace('@', f'{name}.')}</section>" for name, html in cases.items())


def failures_of(project, cases, checks, keys=""):
    """Why each case fails, by its name. Those that pass are left out.

    All share one page and one claim, for speed. A claim ends at its first failure, so the rest then run again.
    """
    failures, remaining = {}, list(cases)
    with Site() as site:
        site["/"] = f"<h1>Loaded</h1>{page_of(cases)}"
        while remaining:
            owners, steps = [None, None], ["- goto: /", "- expect_text: { text: Loaded, timeout: 15 }"]
            for name in remaining:
                for check in checks:
                    owners.append(name)
                    steps.append(f"- {check}: {name}.")
            result = project.claim("\n".join(steps), keys, url=site.url)
            if result.status == "passed":
                break
            assert result.status == "failed", result.blocker
            failed = [owners[index] for index, step in enumerate(result.detail.steps) if step.status == "failed"]
            assert any(failed), f"the page as a whole failed: {result.reason}"
            failures[failed[0]] = describe_failure(result)
            remaining = remaining[remaining.index(failed[0]) + 1 :]
    return failures


@pytest.fixture(scope="module")
def unseen_failures(module_project):
    return failures_of(module_project, UNSEEN, ["expect_no_text", "expect_hidden"], "timeout: 0.2")


@pytest.fixture(scope="module")
def seen_failures(module_project):
    return failures_of(module_project, SEEN, ["expect_text", "expect_visible"])


@pytest.mark.parametrize("name", UNSEEN)
def test_what_a_person_cannot_see(name, unseen_failures):
    assert unseen_failures.get(name) is None


@pytest.mark.parametrize("name", SEEN)
def test_what_a_person_can_see(name, seen_failures):
    assert seen_failures.get(name) is None


def test_a_level_line_is_seen_by_its_stroke(on):
    html = "<svg><g><path d='M0 9H90' stroke=red /></g><g><path d='M0 20H90' /></g><g><path stroke=red /></g></svg>"
    assert on(html, "expect_count: {css: g, count: 1}") == ""


def test_words_are_read_as_a_person_reads_them(on, other_site):
    other_site["/"] = page("<p>from elsewhere</p>")
    html = f"""<p>Hel<b>lo</b> <i>wor</i>ld</p> <p>one<br>two</p> <p>12&nbsp;kg   of
        flour</p> <table><tr><td>Ada<td>36</table> <p style="text-transform:uppercase">shout</p>
        <p>Payment <span hidden>not </span>taken</p> <select><option>Small<option selected>Large</select>
        <style>.new::after {{ content: "New" }}</style><p class=new></p><iframe src="{other_site.url}"></iframe>
        {SHADOW.format(light="", mode="closed", inner="sealed")}"""
    seen = ("Hello world", "one two", "12 kg of flour", "Ada 36", "shout", "SHOUT", "Payment taken", "Large", "New")
    steps = [f"expect_text: {text}" for text in (*seen, "from elsewhere", "sealed")]
    steps += [f"expect_no_text: {text}" for text in ("Hel lo", "onetwo", "hello world", "not taken", "Small")]
    assert on(html, *steps, "expect_hidden: Payment not taken") == ""


def test_content_that_fades_in_on_scrolling_is_looked_for(on):
    html = """<style>h2 { opacity: 0; margin-top: 2000px }</style><h2>Pricing</h2><h2>Questions</h2><script>
        const show = (entry) => entry.target.style.opacity = +entry.isIntersecting
        const watcher = new IntersectionObserver((entries) => entries.forEach(show))
        document.querySelectorAll("h2").forEach((heading) => watcher.observe(heading))</script>"""
    assert on(html, "expect_text: Pricing", "expect_visible: {role: heading, name: Questions}") == ""


def test_aria_hidden_hides_nothing_from_the_eye(on):
    html = "<ul><li>Home<li aria-hidden=true>/<li>Notes</ul><div role=dialog aria-hidden=true>Sure?</div>"
    failure = on(html, "expect_count: {role: listitem, count: 2}", "expect_hidden: {role: dialog, timeout: 0.1}")
    assert failure.endswith('expected nothing visible, got dialog "Sure?"')


def test_viewports(project, site):
    site["/"] = """<style>@media (max-width: 600px) { nav { display: none } }</style><nav>Wide menu</nav>
        <script>say(`${innerWidth}x${innerHeight} touch ${navigator.maxTouchPoints > 0}`)</script>"""
    project.plan("""
        viewport: mobile
        before_each: [goto: /]
        claims:
          - {id: a, says: A, steps: [expect_text: 390x844 touch true, expect_hidden: Wide menu]}
          - {id: b, says: B, viewport: desktop, steps: [expect_text: 1280x720 touch false, expect_text: Wide menu]}
          - {id: c, says: C, viewport: {width: 800, height: 600}, steps: [expect_text: 800x600]}
    """)
    assert [check.reason for check in project.run(url=site.url).manifest.checks] == [None] * 3
