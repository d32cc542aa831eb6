"""Where set-up, selection, secrets and shards meet."""

import socket

import pytest

from probant_core.members import merge_runs
from support.site import Reply, data


def statuses(run):
    return [check.blocker.cause if check.blocker else check.status for check in run.manifest.checks if check.selected]


@pytest.mark.parametrize("run", ["TOKEN=${TOKEN} printenv TOKEN; false", "printenv TOKEN; false"])
def test_a_secret_stays_hidden_however_a_command_comes_by_it(project, monkeypatch, run):
    monkeypatch.setenv("TOKEN", "a-5ecret")
    other = '{ id: other, says: B, steps: [cmd: "echo ${TOKEN}"] }' * ("${" not in run)
    project.plan(f'claims: [{{ id: it, says: A, steps: [cmd: "{run}"] }}, {other}]')
    report = project.run(only=("it",)).render("json")
    assert ("***" in report, "5ecret" in report) == (True, False)


def test_a_longer_name_does_not_hand_over_a_model_key(project, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-real-key")
    assert project.claim('- cmd: "TEST_OPENAI_API_KEY=1; ! env | grep real-key"').status == "passed"


def test_a_fresh_claim_does_not_pass_while_the_setup_that_seeds_it_is_blocked(project):
    project.plan("""
        state: missing.json
        setup: [cmd: exit 1]
        claims: [{ id: it, says: A, fresh: true, steps: [cmd: "true"] }]
    """)
    assert statuses(project.run()) == ["no_state"]


def test_a_dead_app_does_not_fail_the_setup_of_a_fresh_claim(project):
    project.plan("setup: [http: /seed]\nclaims: [{ id: it, says: A, fresh: true, steps: [cmd: ls] }]")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        assert statuses(project.run(url=f"http://127.0.0.1:{closed.getsockname()[1]}")) == ["unreachable"]


def test_setup_each_serves_fresh_claims_too_and_ends_the_last_ones_children(project):
    dirties = 'says: A, steps: [cmd: "test -e clean && rm clean"]'
    setup = 'cmd: "! ps -o stat= -p $(cat pid) | grep -qv Z && touch clean && { sleep 100 & echo $! > pid; }"'
    claims = f"{{ id: a, fresh: true, {dirties} }}, {{ id: b, {dirties} }}, {{ id: c, fresh: true, {dirties} }}"
    project.plan(f"setup_each: true\nsetup: [{setup}]\nclaims: [{claims}]")
    assert statuses(project.run()) == ["passed"] * 3


def test_a_captured_token_is_fetched_again_after_a_sign_out_for_users_too(project, site):
    tokens = ["first-token"]
    site["/token"] = lambda _: data({"token": tokens[-1]})
    site["/logout"] = lambda _: data(tokens.append("second-token"))
    site["/me"] = lambda request: Reply(200 if request.query["t"] == tokens[-1] else 401)
    project.plan("""
        setup: [http: /token, capture: { as: token, json: token }]
        users: { guest: [http: /ok] }
        claims:
          - { id: leaves, says: A, steps: [as: guest, http: /logout] }
          - { id: stays, says: B, steps: [as: guest, http: "/me?t=${token}"] }
    """)
    assert statuses(project.run(url=site.url)) == ["passed"] * 2


def test_a_shard_whose_filter_chose_nothing_is_not_merged_with_an_unfiltered_one(project):
    project.plan("claims: [{ id: a, says: A, steps: [cmd: ls] }, { id: b, says: B, steps: [cmd: ls] }]")
    project.run()
    parts = [project.run(shard=(1, 2), failed=True).folder, project.run(shard=(2, 2)).folder]
    assert merge_runs(parts, cwd=project.root).manifest.blocker.cause == "bad_shards"
