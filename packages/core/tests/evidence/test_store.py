import hashlib
import json
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import psutil
import pytest

from probant_core._errors import UsageError
from probant_core._evidence import (
    Spool,
    StoreError,
    find_run,
    list_runs,
    new_run_id,
    read_manifest,
    save_run,
    verify_run,
)
from probant_core._redaction import Redactor
from probant_core._schema.base import Source
from probant_core._schema.manifest import CheckResult, ClaimDetail, Manifest, StepResult

SECRET = "hunter2-hunter2"


@pytest.fixture
def spool():
    with Spool() as spool:
        yield spool


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


def render(manifest, folder):
    return {"manifest.json": manifest.model_dump_json().encode(), "report.md": b"report"}


def check(**fields):
    return CheckResult(**{"id": "login", "kind": "claim", "name": "Login", "status": "failed", **fields})


def save(runs, spool, *checks, keep=5, render=render):
    manifest = Manifest(
        run_id=new_run_id(), outcome="failed", started_at=datetime.now(UTC), duration_ms=1, project="p", checks=checks
    )
    redactor = Redactor()
    redactor.add(SECRET)
    return save_run(manifest, spool, redactor, runs=runs, keep=keep, render=render)[1]


def names(folder):
    return {path.name for path in folder.iterdir()} - {".gitignore"}


def test_ids_sort_by_time_and_differ():
    ids = [new_run_id() for _ in range(2000)]
    assert ids == sorted(set(ids))
    made = datetime.strptime(ids[0][:15], "%Y%m%d-%H%M%S").replace(tzinfo=UTC)
    assert abs((datetime.now(UTC) - made).total_seconds()) < 600


PATHS = [
    (None, "app.log", "evidence/run/app.log"),
    ("login", "01.jpg", "evidence/login/01.jpg"),
    ("login", "01.jpg", "evidence/login/01-2.jpg"),
    ("LOGIN", "01.jpg", "evidence/LOGIN-2/01.jpg"),
    ("Run", "a", "evidence/_Run/a"),
    ("_run", "a", "evidence/_run-2/a"),
    ("con", "NUL.txt", "evidence/_con/_NUL.txt"),
    ("..", "../../x y.txt", "evidence/_.-/_..-..-x-y.txt"),
]


def test_spooled_paths_are_portable_and_never_shared(spool):
    assert [spool.put(check_id, name, "log", "") for check_id, name, _ in PATHS] == [path for *_, path in PATHS]


def test_the_spool_goes_with_its_block():
    with Spool() as spool:
        file, _ = spool.reserve(None, "app.log", "log")
        file.write_bytes(b"x")
    assert not file.parent.exists()


def test_a_failed_put_is_raised_by_saving(runs, spool):
    shutil.rmtree(spool.reserve(None, "a", "log")[0].parent)
    spool.put("login", "a.txt", "log", "text")
    with pytest.raises(StoreError, match="temporary folder"):
        save(runs, spool)
    assert not runs.exists()


def test_a_saved_run_is_redacted_listed_and_verifiable(runs, spool):
    frame = spool.put("login", "1.jpg", "frame", SECRET.encode())
    _, never = spool.reserve("login", "2.jpg", "frame")
    spool.put("login", "bad.zip", "trace", b"PK\x03\x04" + SECRET.encode())
    spool.put(None, "app.log", "log", f"\x1b[31mkey {SECRET}\x1b[0m\r\n")
    source = Source(file="plan.yaml", line=1)
    steps = [StepResult(number=1, text="x", source=source, status="passed", frame=path) for path in (frame, never)]

    folder = save(runs, spool, check(reason=f"saw {SECRET}", frame=never, detail=ClaimDetail(steps=steps)))

    manifest = read_manifest(folder)
    [login], [log] = manifest.checks, manifest.evidence
    assert (login.reason, login.frame) == ("saw ***", None)
    assert [step.frame for step in login.detail.steps] == [frame, None]
    assert [(file.path, file.size) for file in login.evidence] == [(frame, len(SECRET))]
    assert login.notes[0].startswith("evidence/login/bad.zip was left out")
    assert (folder / log.path).read_bytes() == b"key ***\n"
    assert log.sha256 == hashlib.sha256(b"key ***\n").hexdigest()
    assert (runs / ".gitignore").read_bytes() == b"*\n"
    assert verify_run(folder) == []


def test_a_failure_leaves_nothing(runs, spool):
    spool.put(None, "app.log", "log", "text")
    with pytest.raises(StoreError, match=r"could not be written.*--out"):
        save(runs, spool, render=lambda *_: {"no/such/folder": b""})
    with pytest.raises(ZeroDivisionError):
        save(runs, spool, render=lambda *_: 1 / 0)
    assert names(runs) == set()
    with pytest.raises(StoreError):
        save(runs / ".gitignore", spool)


def test_pruning_deletes_only_old_runs_of_our_own(runs, spool, tmp_path):
    out = save(runs, spool, keep=None)
    assert not (runs / ".gitignore").exists()
    copy = shutil.copytree(save(runs, spool), runs / "20200101-000000-00000000")
    elsewhere = save(tmp_path / "elsewhere", spool)
    (runs / elsewhere.name).symlink_to(elsewhere)
    (runs / "notes").mkdir()
    ours = [save(runs, spool, keep=2).name for _ in range(4)]
    assert names(runs) == {out.name, copy.name, elsewhere.name, "notes", *ours[-2:]}
    assert verify_run(elsewhere) == []


def test_two_runs_at_once_both_stay_whole(runs, spool):
    both = threading.Barrier(2, timeout=60)

    def together(manifest, folder):
        both.wait()
        return render(manifest, folder)

    with ThreadPoolExecutor() as pool:
        folders = list(pool.map(lambda _: save(runs, spool, keep=1, render=together), range(2)))
    assert [verify_run(folder) for folder in folders] == [[], []]
    last = save(runs, spool, keep=1)
    assert names(runs) == {last.name}


SAVES_FOR_EVER = """
import sys, pathlib
from probant_core._evidence import *
from probant_core._redaction import Redactor
from probant_core._schema.manifest import Manifest

def render(manifest, folder):
    print(spool.reserve(None, "a", "log")[0].parent, flush=True)
    sys.stdin.read()

manifest = Manifest(run_id=new_run_id(), outcome="passed", started_at=0, duration_ms=0, project="p", checks=())
with Spool() as spool:
    save_run(manifest, spool, Redactor(), runs=pathlib.Path(sys.argv[1]), keep=1, render=render)
"""


@pytest.mark.parametrize("keeper_survives", [True, False])
def test_a_run_killed_while_saving_leaves_nothing(runs, spool, keeper_survives):
    argv = [sys.executable, "-c", SAVES_FOR_EVER, str(runs)]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        its_spool = runs / process.stdout.readline().strip()
        [staging] = names(runs)
        saved = save(runs, spool, keep=1)
        assert names(runs) == {staging, saved.name}
        assert list_runs(runs) == [saved]
        keepers = psutil.Process(process.pid).children()
        if not keeper_survives:
            for keeper in keepers:
                keeper.kill()
        process.kill()
    if keeper_survives:
        while its_spool.exists() or (runs / staging).exists():
            psutil.wait_procs(keepers, timeout=0.05)
    else:
        shutil.rmtree(its_spool)
        saved = save(runs, spool, keep=1)
    assert names(runs) == {saved.name}


def test_finding_a_run(runs, spool, tmp_path):
    with pytest.raises(UsageError, match="no runs"):
        find_run(runs, None)
    old, new = save(runs, spool), save(runs, spool)
    out = save(tmp_path / "out", spool, keep=None)
    assert list_runs(runs) == [new, old]
    asked = [None, old.name, old.name[:-1], str(out), str(out.parent), str(out / "manifest.json")]
    assert [find_run(runs, name) for name in asked] == [new, old, old, out, out, out]
    with pytest.raises(UsageError, match="2 runs start with"):
        find_run(runs, "2")
    for unknown in ("nope", "x" * 5000):
        with pytest.raises(UsageError, match="report list"):
            find_run(runs, unknown)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xff{", "is damaged"),
        (b"[]", "is damaged"),
        (b"{}", "run_id"),
        (b'{"schema_version": 99}', "Upgrade probant"),
    ],
)
def test_a_manifest_that_cannot_be_read(tmp_path, content, message):
    (tmp_path / "manifest.json").write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read_manifest(tmp_path)


def test_verifying_names_each_problem(runs, spool, tmp_path):
    gone, changed, moved = (spool.put(None, name, "log", name) for name in ("gone", "changed", "moved"))
    folder = save(runs, spool)
    (folder / gone).unlink()
    (folder / changed).write_bytes(b"CHANGED")
    (folder / "report.md").write_bytes(b"all passed")
    (folder / moved).rename(runs / "moved")
    (folder / "evidence" / "extra").touch()
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["evidence"][2]["path"] = "../moved"
    (folder / "manifest.json").write_text(json.dumps(manifest), encoding="utf-8")
    assert verify_run(folder) == [
        "manifest.json: changed",
        "report.md: changed",
        "evidence/run/gone: missing",
        "evidence/run/changed: changed",
        "../moved: lies outside the run folder",
        "evidence/extra: not listed",
    ]
    (folder / "manifest.json").write_bytes(b"{")
    assert verify_run(folder) == ["manifest.json: changed, so the evidence cannot be checked"]


def test_a_run_without_its_sums_does_not_verify(runs, spool):
    folder = save(runs, spool)
    (folder / "SHA256SUMS").unlink()
    assert verify_run(folder) == ["SHA256SUMS: missing", "manifest.json: not listed", "report.md: not listed"]
