"""Help, suggestions, colour and errors, which all commands share."""

import json
import os
import pty
import re
import subprocess

import pytest


@pytest.fixture
def trace(tmp_path):
    """Forty frames, one of which stutters in a zone whose name would act on a terminal."""
    events, now = [], 0
    for frame in range(40):
        length = 40000 if frame == 20 else 10000
        events.append(dict(name="Frame", ph="X", pid=1, tid=1, ts=now, dur=length))
        name = "load\x1b[2J\u202e" if frame == 20 else "tick"
        events.append(dict(name=name, ph="X", pid=1, tid=1, ts=now + 100, dur=length - 2000))
        now += length
    path = tmp_path / "my trace.json"
    path.write_text(json.dumps(events))
    return path


def on_a_terminal(framewhy, *args, **env):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with subprocess.Popen([framewhy.path, *args], stdout=theirs, env=environment):
        os.close(theirs)
        text = b""
        try:
            while chunk := os.read(ours, 4096):
                text += chunk
        except OSError:
            pass
    os.close(ours)
    return text.decode()


def test_many_causes_fit_one_screen_and_the_lesser_ones_take_a_line_each(framewhy, tmp_path):
    events, now = [], 0
    causes = [letter * 90 for letter in "abcdefghijkl"]
    for frame in range(250):
        name = causes[frame // 20 - 1] if frame and frame % 20 == 0 else "tick"
        length = 10000 if name == "tick" else 90000 - 100 * frame
        events.append(dict(name="Frame", ph="X", pid=1, tid=1, ts=now, dur=length))
        events.append(dict(name=name, ph="X", pid=1, tid=1, ts=now + 100, dur=length - 2000))
        now += length
    path = tmp_path / "crowded.json"
    path.write_text(json.dumps(events))
    text = on_a_terminal(framewhy, "explain", path, NO_COLOR="1")
    assert len(text.splitlines()) <= 36
    assert all(name[:20] in text for name in causes[:8])
    assert framewhy.run("explain", path, "--top", 0).stdout.count("(usually 10.0)") == len(causes)


def test_every_command_has_help_with_an_example(framewhy):
    commands = re.findall(r"^  ([a-z][a-z-]+)  ", framewhy.run("--help").stdout, re.MULTILINE)
    assert {"explain", "frames", "frame", "events", "hot"} <= set(commands)
    for command in commands:
        assert re.search(rf"Example:\s+framewhy {command}", framewhy.run(command, "--help").stdout)


@pytest.mark.parametrize("args, hint", [
    (["explian", "x"], "explain"),
    (["explain", "x", "--jsno"], "--json"),
    (["events", "x", "--sort", "strat"], "start"),
    (["explain", "x", "--top", "many"], "--top"),
    (["explain", "x", "--target-fps", "0"], "--target-fps"),
    (["frame", "x", "12a"], "frame number"),
    (["explain"], "FILE"),
    (["explain", "absent.fwy"], "absent.fwy"),
])
def test_a_mistake_is_named_with_status_2(framewhy, args, hint):
    done = framewhy.run(*args, status=2)
    assert hint in done.stderr and not done.stdout


def test_the_version_is_printed(framewhy):
    assert re.fullmatch(r"framewhy \d+\.\d+\.\d+\n", framewhy.run("--version").stdout)


def test_colour_is_only_for_a_terminal_that_allows_it(framewhy, trace):
    assert "\x1b[" in on_a_terminal(framewhy, "explain", trace)
    assert "\x1b" not in on_a_terminal(framewhy, "explain", trace, NO_COLOR="1")
    assert "\x1b" not in framewhy.run("explain", trace).stdout


@pytest.mark.parametrize("command", [["explain"], ["frame", 21], ["events"], ["hot"]])
def test_names_cannot_act_on_the_terminal_and_json_keeps_them(framewhy, trace, command):
    args = [command[0], trace, *command[1:]]
    text = framewhy.run(*args).stdout
    assert r"load\x1b[2J" in text and "\x1b" not in text and "\u202e" not in text
    assert json.dumps("load\x1b[2J\u202e") in json.dumps(framewhy.json(*args))


def test_the_suggested_command_runs_as_printed(framewhy, trace):
    suggested = framewhy.run("explain", trace).stdout.splitlines()[-1]
    command = suggested.removeprefix("Next: ").split("  |  ")[0]
    done = subprocess.run(command, shell=True, capture_output=True, text=True, check=True,
                          env={**os.environ, "PATH": str(framewhy.path.parent)})
    assert done.stdout.startswith("Frame 21 ")


def test_hot_sums_zones_by_their_own_time(framewhy, trace):
    rows = {row["function"]: row for row in framewhy.json("hot", trace)["functions"]}
    assert rows["tick"]["self_ms"] == pytest.approx(39 * 8)
    assert (rows["Frame"]["self_ms"], rows["Frame"]["total_ms"]) == pytest.approx((40 * 2, 430))


def test_events_are_filtered_and_ordered(framewhy, trace):
    rows = framewhy.json("events", trace, "--name", "^tick", "--sort", "start", "--top", 3)
    assert [row["frame"] for row in rows["events"]] == [1, 2, 3]
    assert rows["omitted"] == {"events": 36}
    assert "--name" in framewhy.run("events", trace, "--name", "(", status=2).stderr


def test_a_full_disk_under_standard_output_is_an_error(framewhy, trace):
    with open("/dev/full", "w") as full:
        done = subprocess.run([framewhy.path, "explain", trace], stdout=full,
                              stderr=subprocess.PIPE)
    assert done.returncode == 2 and b"space" in done.stderr
