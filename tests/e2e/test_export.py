"""The export command, on a recording and on each kind of imported file."""

import collections
import csv
import json
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from decimal import Decimal

import pytest

import frame_logs
import gputrace_bundles
from traces import chrome_builder, nsys_scenes

HOSTILE = ["=cmd|' /C calc'!A0", " @SUM(1,2)", "-2+3", "+x", '");DROP TABLE frames;--', "a\x1b[2Jb"]
KINDS = ["recording", "nsys", "direct3d12", "isaac_lab", "chrome", "log", "gputrace", "frameless"]


@pytest.fixture(scope="module")
def inputs(module_framewhy, programs, display):
    folder = module_framewhy.cwd
    module_framewhy.run("run", "--quiet", "-o", "recording", "--", programs / "planted_vulkan", 1,
                        "worker-compile", "cpu", "io", env=display)
    for name, scene in [("nsys", nsys_scenes.vulkan), ("direct3d12", nsys_scenes.direct3d12),
                        ("isaac_lab", nsys_scenes.isaac_lab),
                        ("frameless", nsys_scenes.cuda_without_frames)]:
        scene().write(folder / name)
    chrome_builder.write(folder / "chrome", chrome_builder.game())
    times = [10.5] * 40 + [30] + [10.5] * 40 + [21] * 12 + [10.5] * 20
    (folder / "log").write_text(frame_logs.text(frame_logs.presentmon_2(times)))
    gputrace_bundles.write_game(folder / "gputrace")
    return folder


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    # JSON writes a time that happens to be whole without its point.
    inexact = isinstance(value, float) or (type(value) is int and abs(value) < 10_000)
    return pytest.approx(value, rel=1e-5, abs=2e-4) if inexact else value


@pytest.mark.parametrize("kind", KINDS)
def test_a_perfetto_trace_reads_back_to_the_same_answers(framewhy, inputs, kind):
    framewhy.run("export", inputs / kind, "--format", "perfetto", "-o", "trace")
    for command in ("explain", "frames", "hot", "calls", "syncs", "passes"):
        before, after = (framewhy.json(command, path) for path in (inputs / kind, "trace"))
        before["source"]["format"] = "chrome"
        assert after == rounded(before), command


@pytest.mark.parametrize("kind", KINDS)
def test_a_perfetto_trace_keeps_to_what_the_viewer_needs(framewhy, inputs, kind):
    text = framewhy.run("export", inputs / kind, "--format", "perfetto", "-o", "-").stdout
    events = json.loads(text, parse_float=Decimal)["traceEvents"]
    assert text.startswith('{"')
    named = {event["tid"] for event in events if event["name"] == "thread_name"}
    tracks = collections.defaultdict(list)
    for event in events:
        assert 0 < event["pid"] < 2 ** 32 and 0 < event["tid"] < 2 ** 32
        assert event["ph"] == "M" or event["ts"] >= 0
        if event["ph"] == "X":
            tracks[event["tid"]].append((event["ts"], event["ts"] + event["dur"]))
    assert tracks and set(tracks) <= named
    for spans in tracks.values():
        open_ends = []
        for start, end in sorted(spans, key=lambda span: (span[0], -span[1])):
            open_ends = [other for other in open_ends if other > start]
            assert all(end <= other for other in open_ends)
            open_ends.append(end)


def test_a_perfetto_trace_shows_frames_queues_and_causes(framewhy, inputs):
    framewhy.run("export", inputs / "nsys", "-o", "trace.json")
    events = json.loads((framewhy.cwd / "trace.json").read_text())["traceEvents"]
    cause = framewhy.json("explain", inputs / "nsys")["stutters"][0]["cause"]
    [stutter] = [event for event in events if event["name"] == "Stutter"]
    assert (stutter["args"]["frame"], stutter["args"]["name"]) == (nsys_scenes.BAD, cause["name"])
    assert sum(event["cat"] == "frame" for event in events) == nsys_scenes.FRAMES
    assert any(event["args"]["name"].startswith("GPU: ") for event in events
               if event["name"] == "thread_name")


def test_spans_that_overlap_move_to_another_lane(framewhy):
    chrome_builder.write(framewhy.cwd / "in", [chrome_builder.zone("a", 0, 10),
                                               chrome_builder.zone("b", 5, 10)])
    events = json.loads(framewhy.run("export", "in", "--format", "perfetto", "-o", "-").stdout)
    assert len({event["tid"] for event in events["traceEvents"] if event["ph"] == "X"}) == 2


def test_a_damaged_or_cut_off_trace_is_refused(framewhy, inputs):
    text = framewhy.run("export", inputs / "nsys", "--format", "perfetto", "-o", "-").stdout
    damaged = text.replace('["span",0,', '["span",99,')
    assert '"span" row' in framewhy.run("explain", "-", input=damaged, status=2).stderr
    framewhy.run("explain", "-", input=text[:len(text) // 2], status=2)


@pytest.mark.parametrize("kind", KINDS)
def test_the_database_agrees_with_the_queries(framewhy, inputs, kind):
    framewhy.run("export", inputs / kind, "-o", "out.sqlite")
    frames = framewhy.json("frames", inputs / kind, "--top", 0)["frames"]
    answer = framewhy.json("explain", inputs / kind, "--top", 0)
    with closing(sqlite3.connect(framewhy.cwd / "out.sqlite")) as db:
        db.row_factory = sqlite3.Row
        rows = db.execute("SELECT * FROM frames ORDER BY frame").fetchall()
        assert [{key: row[key] for key in frame} for row, frame in zip(rows, frames, strict=True)
                ] == rounded(frames)
        causes = db.execute("SELECT frame, kind, name FROM causes WHERE frame = last_frame")
        assert list(map(tuple, causes)) == [
            (row["frame"], row["cause"]["kind"], row["cause"]["name"])
            for row in answer["stutters"]]
        assert db.execute("SELECT bound FROM capture").fetchone()[0] == answer["bound"]["kind"]


def test_the_documented_tables_are_the_real_ones(framewhy, inputs, fixtures):
    done = subprocess.run([framewhy.path, "export", inputs / "nsys", "--format=sqlite", "-o", "-"],
                          capture_output=True, check=True)
    (framewhy.cwd / "piped").write_bytes(done.stdout)
    page = (fixtures.parents[1] / "docs" / "export.md").read_text()
    with closing(sqlite3.connect(framewhy.cwd / "piped")) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'"):
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA table_info({table})"))
            assert f"| `{table}` |" in page and f"`{columns}`" in page
        assert db.execute(page.split("```sql")[1].split("```")[0]).fetchall()


def test_csv_has_a_row_for_each_frame_with_its_cause(framewhy, inputs):
    text = framewhy.run("export", inputs / "log", "--format", "csv", "-o", "-").stdout
    rows = list(csv.DictReader(text.splitlines()))
    assert len(rows) == 113 and {row["capture"] for row in rows} == {"log"}
    assert [int(row["frame"]) for row in rows if row["cause"]] == [41, *range(82, 94)]
    assert (float(rows[40]["ms"]), float(rows[40]["expected_ms"])) == (30, 10.5)
    empty = framewhy.run("export", inputs / "frameless", "--format", "csv", "-o", "-")
    assert "no frames" in empty.stderr and empty.stdout.splitlines() == text.splitlines()[:1]


@pytest.mark.parametrize("words", ["export -o x.json", "export -o x.sqlite", "report -o x.html"])
def test_a_signal_while_writing_leaves_no_file(framewhy, inputs, words):
    framewhy.run(*words.split(), inputs / "log", status=-signal.SIGXFSZ,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert not list(framewhy.cwd.iterdir())


@pytest.mark.parametrize("name", HOSTILE)
def test_names_stay_text(framewhy, name):
    events = chrome_builder.loop(lambda frame: [(name, 40)] if frame == 20 else [("tick", 9)])
    chrome_builder.write(framewhy.cwd / "in", events)
    text = framewhy.run("export", "in", "--format", "csv", "-o", "-", f"--name={name}").stdout
    [row] = [row for row in csv.DictReader(text.splitlines()) if row["cause"]]
    for cell in (row["capture"], row["cause_name"]):
        assert cell.lstrip()[0] not in "=+-@" and cell.lstrip("'") == name.replace("\x1b", r"\x1b")
    framewhy.run("export", "in", "-o", "out.db")
    with closing(sqlite3.connect(framewhy.cwd / "out.db")) as db:
        assert db.execute("SELECT name FROM causes").fetchall() == [(name,)]


def test_the_input_and_older_outputs_survive(framewhy, inputs):
    log, older = framewhy.cwd / "log.csv", framewhy.cwd / "older.csv"
    log.write_bytes((inputs / "log").read_bytes())
    older.write_text("older")
    (framewhy.cwd / "link.csv").symlink_to(log)
    for output in ("./log.csv", "link.csv"):
        assert "is the input" in framewhy.run("export", log, "-o", output, status=2).stderr
    framewhy.run("export", log, "--process", "absent", "-o", older, status=2)
    assert (log.read_bytes(), older.read_text()) == ((inputs / "log").read_bytes(), "older")
    assert "--format" in framewhy.run("export", log, "-o", "x.bin", status=2).stderr
