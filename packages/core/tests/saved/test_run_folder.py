import json
import xml.etree.ElementTree as ET
import zipfile
from urllib.parse import quote

from PIL import Image

from probant_core import list_runs
from probant_core.members import verify_run
from support.site import data, page

PASSING = "- goto: /\n- expect_text: Home"
FAILING = "- goto: /\n- expect_text: { text: Away, timeout: 0.3 }"


def kinds(check):
    return sorted({artifact.kind for artifact in check.evidence})


def test_a_pass_keeps_one_picture_of_its_last_state(claim, project, site):
    site["/"] = "<button onclick=\"document.body.style.background = 'red'; say('Red')\">Paint</button>"
    check = claim("- goto: /\n- click: Paint\n- expect_text: Red")
    assert [artifact.path for artifact in check.evidence] == [check.frame]
    with Image.open(project.last.folder / check.frame) as picture:
        red, green, _ = picture.getpixel((240, 200))
    assert red > 200 > 60 > green
    assert verify_run(project.last.folder) == []


def test_a_failure_keeps_frames_video_and_outline(claim, project):
    check = claim(FAILING)
    assert kinds(check) == ["frame", "outline", "video"]
    assert check.frame == check.detail.steps[-1].frame
    assert 'heading "Home"' in (project.last.folder / "evidence/it/outline.txt").read_text()


def test_a_pass_keeps_everything_when_asked(claim):
    check = claim(PASSING + "\n- http: /ok", keep_evidence=True, trace=True)
    assert kinds(check) == ["frame", "trace", "video"]
    assert all(step.frame for step in check.detail.steps)


def test_without_ffmpeg_the_report_says_why_there_is_no_video(claim, project, monkeypatch):
    monkeypatch.setenv("PROBANT_FFMPEG", "no-such-ffmpeg")
    assert kinds(claim(FAILING)) == ["frame", "outline"]
    assert "no video" in project.last.render()


def test_only_the_newest_runs_are_kept(project):
    folders = [(project.claim("- cmd: echo fine", "keep_runs: 2"), project.last.folder)[1] for _ in range(4)]
    assert list_runs(cwd=project.root) == folders[:1:-1]


def test_output_that_xml_cannot_hold_reaches_every_report(project):
    check = project.claim(r"""- cmd: "printf 'before \\000\\033[31m\\357\\277\\277]]>\\377 after'; exit 1" """)
    folder = project.last.folder
    assert check.status == "failed"
    for text in (
        "".join(ET.parse(folder / "junit.xml").getroot().itertext()),
        str(json.loads((folder / "manifest.json").read_bytes().decode("utf-8"))),
    ):
        assert "before" in text
        assert "after" in text


def test_no_secret_is_in_any_byte_of_the_folder(project, site, monkeypatch):
    password, token, gate, query, cookie = (f"{name}/5ecret+{name}=" for name in ("pw", "tok", "gate", "query", "jar"))
    monkeypatch.setenv("PASSWORD", password)
    site["/token"] = data({"token": token}, Set_Cookie=f"sid={cookie}")
    site["/echo"] = lambda request: data({"got": request.headers}, 500)
    site["/login"] = """<label>Password <input id=pw></label><button id=go>Go</button><script>
        go.onclick = async () => {
          localStorage.token = (await (await post('/token', pw.value)).json()).token; say('In') }
        </script>"""
    site["/app"] = page("""<script>say(localStorage.token + document.cookie); console.error(location.href);
        fetch('/echo', {headers: {Authorization: 'Bearer ' + localStorage.token}})</script>""")
    setup = 'setup: [goto: /login, fill: { label: Password, value: "${PASSWORD}" }, click: Go, expect_text: In]'
    steps = '- goto: /app\n- cmd: "echo ${PASSWORD}"\n- expect_text: "${PASSWORD}"'
    url = f"{site.url}/?key={quote(query, safe='')}"
    check = project.claim(steps, setup, url=url, headers={"X-Gate": gate}, trace=True)

    assert (check.status, "trace" in kinds(check)) == ("failed", True)
    assert site.seen("/echo")[0].headers.items() >= {"authorization": f"Bearer {token}", "x-gate": gate}.items()
    texts = {"short": project.last.render().encode()}
    for path in filter(lambda path: path.is_file(), project.last.folder.rglob("*")):
        texts[path.name] = path.read_bytes()
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                texts |= {name: archive.read(name) for name in archive.namelist()}
    assert [name for name, text in texts.items() if b"5ecret" in text] == []
