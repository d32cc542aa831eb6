"""Flows, as a run shows them."""

from support.site import data


def test_a_failure_in_a_flow_names_both_lines(project, site):
    site["/notes"] = lambda request: data({"text": request.body[:4]})
    project.plan(
        """
        flows:
          note:
            - http: { method: POST, path: /notes, body: "${text}", expect_json: { text: "${text}" } }
        claims:
          - id: whole
            says: A note is kept whole
            steps:
              - do: { flow: note, text: milk }
              - do: { flow: note, text: butter }
        """
    )
    run = project.run(url=site.url)
    assert [step.status for step in run.manifest.checks[0].detail.steps] == ["passed", "failed"]
    for report in (run.render(), (run.folder / "report.html").read_text(encoding="utf-8")):
        assert ".probant/plan.yaml:3 via .probant/plan.yaml:9" in report
