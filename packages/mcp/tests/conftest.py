"""One server for most tests. Each has a project of its own within the root, as in a monorepo."""

import tempfile
from pathlib import Path

import pytest

from support.fake_models import fake_model
from support.mcp_client import connect
from support.project import Project
from support.suite import lay_out_browsers

SAVE = [
    [("click", {"role": "button", "name": "Save"}), ("assert", {"kind": "visible", "text": "Saved"})],
    [("finish", {"verdict": "pass", "evidence": ["a1"]})],
]


@pytest.fixture(scope="session")
def model():
    with fake_model("anthropic", SAVE) as fake:
        yield fake


@pytest.fixture(scope="session")
def server(tmp_path_factory, model):
    browsers = lay_out_browsers(tmp_path_factory.mktemp("browsers"))
    root = tmp_path_factory.mktemp("root").resolve()
    with connect(root, {**model.env, "PLAYWRIGHT_BROWSERS_PATH": str(browsers)}) as connection:
        yield connection


@pytest.fixture
def app(server):
    project = Project(Path(tempfile.mkdtemp(prefix="app-", dir=server.root)), None)
    project.cwd = project.root.name
    return project


@pytest.fixture
def notes(app, site):
    site["/"] = """<h1>Notes</h1><button onclick="say('Saved')">Save</button>"""
    app.plan(f"""
        base_url: {site.url}
        timeout: 2
        claims:
          - id: saves
            says: Saving says so
            steps: [goto: /, click: {{ role: button, name: Save }}, expect_text: Saved]
          - id: thanks
            says: Saving gives thanks
            steps: [goto: /, click: {{ role: button, name: Save }}, expect_text: Thank you]
    """)
    return app
