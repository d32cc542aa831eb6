"""A base that is deployed."""

import pytest

from probant_core import UsageError
from support.history import labels, plan
from support.site import page, redirect
from support.suite import lay_out_browsers, make_project

TOTAL = "http: { path: /, expect_body: seven }"


@pytest.fixture
def run(project, site, other_site):
    site["/"], other_site["/"] = "seven", "six"

    def run(keys="", options=None, **claims):
        project.plan(*plan(keys, **claims).values())
        return project.run(**{"url": site.url, "against": other_site.url, **(options or {})})

    return run


def test_claims_are_labelled_unless_they_would_not_reach_the_base(run, site, other_site):
    site["/away"], other_site["/away"] = "here", redirect(f"{site.url}/away")
    done = run(
        options={"headers": {"x-pass": "open-sesame"}},
        total=TOTAL,
        local=f"cmd: 'true', {TOTAL}",
        fixed=f"http: {{ path: '{site.url}/' }}",
        away="goto: /away, expect_text: here",
    )
    assert labels(done) == {"total": "proves", "local": "unknown", "fixed": "unknown", "away": "unknown"}
    assert (done.exit_code, done.manifest.against.url) == (0, other_site.url)
    assert {request.headers.get("x-pass") for request in other_site.requests} == {"open-sesame"}


def test_a_setup_that_seeds_only_the_head_proves_nothing(run):
    assert labels(run("setup: [cmd: 'true']", total=TOTAL)) == {"total": "unknown"}


def test_a_saved_sign_in_is_of_no_use_on_another_host(run, project, other_site):
    project.write(
        "state.json", '{"cookies": [{"name": "id", "value": "signed-in", "domain": "127.0.0.1", "path": "/"}]}'
    )
    elsewhere = {"against": other_site.url.replace("127.0.0.1", "localhost")}
    (check,) = run("state: state.json", elsewhere, total=TOTAL).manifest.checks
    assert (check.status, check.change, other_site.requests) == ("passed", "unknown", [])


def test_a_base_that_is_down_proves_nothing(run, other_site):
    other_site["/"] = page("down", 503)
    done = run(total=TOTAL)
    assert (done.exit_code, labels(done)) == (0, {"total": "unknown"})
    assert "503" in done.manifest.against.blocker.reason


def test_two_addresses_of_one_build_prove_nothing(run, site, other_site):
    site["/"], other_site["/"] = page("seven", x_commit_sha="abcdef12"), page("six", x_commit_sha="abcdef12")
    done = run(total=TOTAL)
    assert (labels(done), done.manifest.against.blocker.cause) == ({"total": "unknown"}, "same_build")


def test_the_head_is_not_its_own_base(run, site):
    with pytest.raises(UsageError, match="the very app under test"):
        run(options={"against": site.url.replace("127.0.0.1", "localhost") + "/"}, total=TOTAL)


@pytest.mark.slow
def test_the_suite_is_labelled_too(project, site, other_site, tmp_path, monkeypatch):
    site["/"], other_site["/"] = "seven", "six"
    spec = f"""
        import {{ expect, test }} from "@playwright/test";
        for (const [name, url] of [["total", "/"], ["fixed", "{site.url}/"]])
          test(name, async ({{ page }}) => {{
            await page.goto(url);
            expect(await page.innerText("body")).toBe("seven");
          }});
    """
    make_project(project.root, {"playwright.config.js": "module.exports = {}", "shop.spec.ts": spec})
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(lay_out_browsers(tmp_path / "browsers")))
    run = project.run(url=site.url, against=other_site.url, require_proof=True, no_video=True)
    total, fixed = run.manifest.checks
    assert (run.exit_code, total.change, fixed.change) == (0, "proves", "unknown")
    assert [artifact.path for artifact in total.evidence] == [total.base.frame]
