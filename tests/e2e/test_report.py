"""The report command: its files, and the data in them. tests/browser opens them."""
import getpass
import gzip
import random
import socket

import frame_logs
import report_inputs as inputs
from gputrace_bundles import write_game
from pytest import approx
from recorded_programs import FRAMES_BY_SLEEP
from traces import chrome_builder as chrome


def report(framewhy, *args, **options):
    return framewhy.run("report", *args, "-o", "-", **options).stdout


def test_every_log_format_gives_the_figures_of_explain(framewhy, fixtures):
    for log in sorted((fixtures / "logs").iterdir()):
        explained = framewhy.json("explain", log, "--target-fps", 90)
        held = inputs.summary(report(framewhy, log, "--target-fps", 90))["explain"]
        assert (held["frames"], held["bound"]) == (explained["frames"], explained["bound"])


def test_every_frame_keeps_its_time_to_a_microsecond_and_its_marks(framewhy, tmp_path):
    chance = random.Random(7)
    times = [round(chance.choice([8, 8, 8, 15, 40, 5000]) + chance.random(), 3) for _ in range(500)]
    (tmp_path / "a.csv").write_text(frame_logs.text(frame_logs.presentmon_2(times)))
    listed = framewhy.json("frames", "a.csv", "--top", 0)["frames"]
    held = inputs.table(report(framewhy, "a.csv"), "frames-0")
    assert held["us"] == approx([ms * 1000 for ms in times], abs=1.01)
    assert [flags & 3 for flags in held["flags"]] == [f["slow"] + 2 * f["stutter"] for f in listed]


def test_the_default_name_is_the_inputs_in_the_current_folder(framewhy, tmp_path):
    (tmp_path / "traces").mkdir()
    plain = chrome.write(tmp_path / "traces/level.2.json", chrome.game())
    (tmp_path / "traces/packed.json.gz").write_bytes(gzip.compress(plain.read_bytes()))
    write_game(tmp_path / "session")
    for given, page in [(plain, "level.2.html"), ("traces/packed.json.gz", "packed.html"),
                        ("session/", "session.html"), ("-", "stdin.html")]:
        done = framewhy.run("report", given, input=plain.read_text())
        assert page in done.stderr and not done.stdout
        assert (tmp_path / page).read_text().endswith("</html>\n")


def test_the_default_name_replaces_a_report_but_no_other_page(framewhy, tmp_path):
    chrome.write(tmp_path / "index.json", chrome.game())
    framewhy.run("report", "index.json")
    framewhy.run("report", "index.json", "--target-fps", 100)
    page = tmp_path / "index.html"
    assert inputs.summary(page.read_text())["explain"]["frames"]["target_ms"] == 10
    page.write_text("<p>mine</p>")
    assert "not a report" in framewhy.run("report", "index.json", status=2).stderr
    assert page.read_text() == "<p>mine</p>"


def test_a_failure_leaves_the_input_and_an_older_report_alone(framewhy, tmp_path):
    trace = chrome.write(tmp_path / "a.json", chrome.game())
    (tmp_path / "link.html").symlink_to(trace)
    (tmp_path / "bad.json").write_text("nothing that framewhy reads")
    (tmp_path / "old.html").write_text("older")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for args in [("a.json", "-o", "./a.json"), ("a.json", "-o", "link.html"),
                 ("bad.json", "-o", "old.html"), ("a.json", "-o", "absent/a.html")]:
        framewhy.run("report", *args, status=2)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_report_names_no_user_host_folder_or_variable(framewhy, tmp_path):
    names = ["/home/alice/game/load.py:12", r"C:\Users\Bob Smith\game\draw.py"]
    trace = chrome.write(tmp_path / "a.json", chrome.loop(
        lambda frame: [(names[0], 34 if frame == 20 else 4), (names[1], 6)]))
    trace.write_text(trace.read_text()[:-20])  # The warning about this starts with the path.
    page = report(framewhy, trace, env={"API_TOKEN": "hunter2"})
    assert "~/game/load.py" in page and inputs.summary(page)["warnings"][0].startswith("a.json")
    for private in "alice", "Smith", "hunter2", str(tmp_path), f"/{getpass.getuser()}/":
        assert private not in page
    assert socket.gethostname() not in inputs.element(page, "summary")[2].split('"')


def test_a_long_capture_keeps_every_time_and_the_events_that_matter(framewhy, tmp_path):
    trace = inputs.long_trace(tmp_path / "long.json")
    held = inputs.summary(report(framewhy, trace))
    detailed = {block["index"] + i for block in held["blocks"] for i in range(block["count"])}
    assert held["explain"]["frames"]["count"] == inputs.LONG_FRAMES
    assert {20000 - 1, held["typical"]} <= detailed and len(detailed) < 1000
    part = inputs.summary(report(framewhy, trace, "--from", 50, "--to", 60))
    assert len(part["blocks"]) == part["block_count"]


def test_a_crowded_frame_loses_its_shortest_events_and_stays_small(framewhy, tmp_path):
    crowd = [chrome.zone(f"{n:x}".translate(str.maketrans("0123456789", "ghijklmnop")) + "x" * 300,
                         191 + n / 2000, 0.0002 if n % 2 else 0.0004, tid=2) for n in range(50000)]
    page = report(framewhy, chrome.write(tmp_path / "a.json", chrome.game() + crowd),
                  "--frame-zone", "Frame")
    (block,) = [block for block in inputs.summary(page)["blocks"] if block["dropped"]]
    lengths = inputs.table(page, f"spans-{block['number']}")["length"]
    assert lengths.count(400) == 25000 and lengths.count(200) == 25000 - block["dropped"]
    assert len(page) < 6e6


def test_run_writes_the_report_beside_the_capture(framewhy, programs, tmp_path):
    (tmp_path / "runs").mkdir()
    framewhy.run("run", "--report", "-o", "runs/a.fwy", *FRAMES_BY_SLEEP, "--", "sh", "-c",
                 f"'{programs}/recording_life' frames 50; exit 3", status=3)
    held = inputs.summary((tmp_path / "runs/a.html").read_text())
    assert held["explain"]["frames"]["count"] == 49 and held["blocks"]
