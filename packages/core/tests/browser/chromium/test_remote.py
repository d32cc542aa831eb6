"""A browser that is reached through PROBANT_BROWSER_ENDPOINT."""

import asyncio
import os
import sys

import pytest

from probant_core._app import free_port
from probant_core._process import start
from probant_core.members import Engine, RunOptions
from support.site import Reply
from support.suite import lay_out_browsers


@pytest.mark.slow
async def test_a_remote_browser_reaches_an_app_on_loopback(project, site, tmp_path, monkeypatch):
    site["/"] = "<a href=/file>Save</a><button onclick=\"fetch('/ok').then(r => say(r.status))\">Ask</button>"
    site["/file"] = Reply(200, "a,b", "text/csv", {"Content-Disposition": "attachment; filename=rows.csv"})
    project.plan("""
        claims:
          - id: it
            says: It works from afar
            steps: [goto: /, click: Save, expect_download: { contains: "a,b" },
                    mock: { path: /ok, status: 202 }, click: Ask, expect_text: "202"]
    """)
    port, browsers = free_port(), lay_out_browsers(tmp_path / "browsers")
    monkeypatch.setenv("PROBANT_BROWSER", "no-browser-here")
    monkeypatch.setenv("PROBANT_BROWSER_ENDPOINT", f"ws://127.0.0.1:{port}/?token=a-long-secret-token")
    options = RunOptions(cwd=project.root, url=site.url, headers={"X-Gate": "open sesame"})

    async with Engine() as session:
        refused = await session.run(options)
        command = [sys.executable, "-m", "playwright", "run-server", "--host", "127.0.0.1", "--port", str(port)]
        listening = asyncio.Event()
        environment = os.environ | {"PLAYWRIGHT_BROWSERS_PATH": str(browsers)}
        server = await start(command, cwd=tmp_path, env=environment, output=lambda _: listening.set())
        try:
            await listening.wait()
            run = await session.run(options)
        finally:
            await server.stop()
    assert refused.manifest.checks[0].blocker.cause == "no_browser"
    assert "secret" not in refused.render("json").replace(project.root.parent.name, "")
    assert run.exit_code == 0, run.render()
    assert site.seen("/file")[0].headers["x-gate"] == "open sesame"
