"""Chrome trace-event JSON, as engines really write it."""
import gzip
import json
import random

import pytest
from traces.chrome_builder import as_edges, game, loop, thread_name, write, zone
from pytest import approx


@pytest.fixture
def path(tmp_path):
    return tmp_path / "trace"


def lines(events):
    return ",\n".join(map(json.dumps, events))


def shuffled(events):
    random.Random(6).shuffle(events)
    return [dict(reversed(event.items())) for event in events]


SHAPES = {
    "bare array": json.dumps(game()),
    "object": json.dumps({"other": [{"ph": "X"}], "traceEvents": [{}] + game(), "unit": "ns"}),
    "indented": json.dumps({"traceEvents": game()}, indent=2).replace("\n", "\r\n"),
    "long preamble": json.dumps({"otherData": {"log": "x" * 100_000}, "traceEvents": game()}),
    "long metadata": json.dumps({"metadata": {"maps": "x" * 100_000}, "traceEvents": game()}),
    "stray commas": "[," + lines(game()).replace(",\n", ",,", 5).replace(",\n", "", 5) + "]",
    "one a line": lines(game()).replace(",\n", "\n") + "\n",
    "one a line, with commas": lines(game()) + ",\n",
    "one a line, cut off": lines(game()).replace(",\n", "\r\n") + '\r\n{"ph":"X","ts',
    "trailing comma": "[" + lines(game()) + ",]",
    "never closed": "[" + lines(game()) + ",\n",
    "cut in an event": '{"traceEvents":[' + lines(game()) + ',{"ph":"X","ts":9,"dur":1',
    "ends in zeros": "[" + lines(game()) + "," + "\0" * 5000,
    "unsorted": json.dumps(shuffled(game())),
    "begin and end": json.dumps(as_edges(game())),
    "nameless ends": json.dumps([{**edge, "name": ""} if edge["ph"] == "E" else edge
                                 for edge in as_edges(game())]),
    "Unix time": json.dumps([{**event, "ts": int(event["ts"]) + 1_700_000_000_000_000}
                             for event in game()]),
    "numbers as strings": json.dumps([{key: str(value) for key, value in event.items()}
                                      for event in game()]),
    "ids with a point": json.dumps(game()[:60] + game(pid=7.0, tid=1.0)[60:]),
    "named tracks": json.dumps(game(pid="game", tid="main")),
    "counted names": json.dumps(game(name="Frame #{}")),
    "unescaped": json.dumps(game()).replace("Draw", 'Draw "C:\\maps"'),
    "byte-order mark": "\ufeff" + json.dumps(game()),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_one_trace_gives_the_same_answer(framewhy, path, shape):
    answer = framewhy.json("explain", write(path, SHAPES[shape]))
    frames, (stutter,) = answer["frames"], answer["stutters"]
    assert (frames["count"], frames["median_ms"], frames["max_ms"]) == (40, 10, 40)
    cause = stutter["cause"]
    assert (stutter["frame"], cause["name"], cause["ms"]) == (20, "Physics", 34)


def test_a_cut_off_compressed_trace_is_read_as_far_as_it_goes(framewhy):
    data = gzip.compress(json.dumps(game(frames=2000)).encode())
    done = framewhy.run("explain", "-", "--json", input=data[:len(data) // 2])
    assert 500 < json.loads(done.stdout)["frames"]["count"] < 1500
    assert b"cut off" in done.stderr


def test_broken_json_is_refused_with_its_line(framewhy, path):
    write(path, "[" + lines(game()[:5]) + ",\n{ph: X},\n" + lines(game()) + "]")
    assert "trace:6: " in framewhy.run("explain", path, status=2).stderr


def test_unusable_events_are_counted_with_the_first_ones_line(framewhy, path):
    bad = [zone("a", 1, -1), {"ph": "X", "ts": 1}, zone("b", 1e20, 1), {"ph": "E", "ts": 5}]
    done = framewhy.run("explain", write(path, "[" + lines(game() + bad) + "]"))
    assert "40 frames" in done.stdout
    assert "trace:121: left out X events whose `dur`" in done.stderr and ": 2 from" in done.stderr
    assert "trace:123: left out events whose `ts`" in done.stderr
    assert "close no B: 1" in done.stderr


def test_an_async_end_without_its_start_is_counted(framewhy, path):
    stray = {"ph": "e", "ts": 5, "name": "load", "cat": "io", "id": 1, "pid": 1, "tid": 1}
    done = framewhy.run("explain", write(path, "[" + lines(game() + [stray]) + "]"))
    assert "close no b: 1" in done.stderr


def test_a_trace_without_events_is_refused(framewhy, path):
    assert "no whole events" in framewhy.run(
        "explain", write(path, {"traceEvents": []}), status=2).stderr


def test_timestamps_of_six_digits_give_no_stutters(framewhy, path):
    events = game(frames=200, start=21_186_600)
    text = ",".join(json.dumps({**event, "ts": 0}).replace('"ts": 0', f'"ts": {event["ts"]:g}')
                    for event in events)
    answer = framewhy.json("explain", write(path, f"[{text}]"))
    assert answer["stutters"] == []
    assert "too coarse" in str(answer["missing"])


def test_the_frame_zone_and_its_runners_up_are_named(framewhy, path):
    idle = loop(lambda frame: [("Wait for jobs", 100)], name="Worker sleep", tid=2)
    text = framewhy.run("explain", write(path, game() + idle)).stdout
    assert 'A frame is the zone "Frame". Others for --frame-zone: "Draw", "Physics"' in text


def test_a_named_frame_zone_wins_and_a_wrong_name_lists_the_right_ones(framewhy, path):
    write(path, game())
    frames = framewhy.json("frames", path, "--frame-zone", "Draw", "--top", 0)["frames"]
    assert [frame["ms"] for frame in frames] == [10] * 18 + [40] + [10] * 20 + [6]
    assert "Physics (40 times)" in framewhy.run(
        "explain", path, "--frame-zone", "Tick", status=2).stderr


def test_present_calls_mark_frames_before_any_zone(framewhy, path):
    events = loop(lambda frame: [("Draw", 9), ("vkQueuePresentKHR", 1)])
    assert framewhy.json("explain", write(path, events))["frames"]["count"] == 39


def test_a_function_called_in_bursts_is_no_frame(framewhy, path):
    events = [zone("Parse", 100 * (n // 3) + n % 3, 0.9) for n in range(60)]
    answer = framewhy.json("explain", write(path, events))
    assert (answer["frames"]["count"], answer["stutters"]) == (0, [])
    assert (answer["zones"][0]["count"], answer["zones"][0]["total_ms"]) == (60, approx(54))


def test_processes_are_kept_apart(framewhy, path):
    write(path, game() + loop(lambda frame: [("Mix", 3)], frames=20, pid=8))
    assert framewhy.json("explain", path)["frames"]["count"] == 40
    assert framewhy.json("explain", path, "--process", 8)["frames"]["max_ms"] == 3


def test_a_wait_is_followed_to_the_deepest_zone_of_another_thread(framewhy, path):
    events = loop(lambda frame: [("Draw", 9), ("WaitForLoader", 31 if frame == 20 else 1)])
    events += [zone("Decode", 199.5, 30, tid=2, **{".file": "src/png.rs", ".line": 12}),
               zone("LoadTexture", 199.2, 30.7, tid=2), zone("Mix audio", 150, 200, tid=3),
               thread_name("Loader", 2)]
    cause = framewhy.json("explain", write(path, events))["stutters"][0]["cause"]
    assert (cause["thread"], cause["name"], cause["via"]) == ("Loader", "Decode", "WaitForLoader")
    assert cause["location"] == "src/png.rs:12"


def test_pytorchs_kernels_belong_to_the_step_that_launched_them(framewhy, path):
    events = []
    for step in range(1, 6):
        link = {"args": {"correlation": step}}
        events += [zone(f"ProfilerStep#{step}", 10 * step, 10),
                   zone("cudaLaunchKernel", 10 * step + 1, 0.1, cat="cuda_runtime", **link),
                   zone("gemm", 10 * step + 12, step, pid=0, tid=7, cat="kernel", **link)]
    frames = framewhy.json("frames", write(path, events))["frames"]
    assert [frame["gpu_ms"] for frame in frames] == [1, 2, 3, 4, 5]


def test_damaged_text_gives_an_answer_or_an_error(framewhy, path):
    noise = random.Random(6)
    for _ in range(80):
        text = list(SHAPES[noise.choice(["bare array", "begin and end"])])
        for _ in range(3):
            text[noise.randrange(len(text))] = noise.choice(["9" * 12, "-", "e9", '"', "}", ""])
        done = framewhy.run("explain", write(path, "".join(text)), status=None, timeout=20)
        assert done.returncode in (0, 2)


def test_zones_that_differ_only_in_a_counter_are_one_in_hot_and_calls(framewhy, path):
    write(path, loop(lambda n: [(f"mm, op_id = {n}", 4), ("Cascade 1", 3), ("Cascade 2", 2)]))
    functions = framewhy.json("hot", path)["functions"]
    assert [(row["function"], row["self_ms"]) for row in functions] == [
        ("mm, op_id = N", 160), ("Cascade 1", 120), ("Cascade 2", 80), ("Frame", 0)]
    calls = {row["name"]: row["count"] for row in framewhy.json("calls", path)["calls"]}
    assert calls == {"Frame": 40, "mm, op_id = N": 40, "Cascade 1": 40, "Cascade 2": 40}


def test_the_zone_that_is_the_frame_is_not_called_its_cause(framewhy, path):
    events = [zone("Frame", 10 * n + 30 * (n > 20), 39 if n == 20 else 1) for n in range(40)]
    stutter, = framewhy.json("explain", write(path, events))["stutters"]
    assert stutter["cause"]["kind"] == "unexplained"


def frames_from(framewhy, path, events):
    answer = framewhy.json("explain", write(path, events))
    return answer["source"]["frames_from"], answer["frames"]["count"]


def paced(name, **track):
    """40 frames of 16 ms, in a zone that is busy for half of each."""
    return [zone(name, 16 * frame, 8, **track) for frame in range(40)]


JOBS = [zone("Job", 2 * job, 1.9, tid=2) for job in range(320)]
PARTS = [("Physics", 3)] * 3 + [("Update", 2), ("Draw", 1)]
SUBSTEPS = [event for event in loop(lambda frame: PARTS) if event["name"] != "Frame"]
MARKS = [{"name": "frame", "ph": "i", "ts": 12_000 * frame, "pid": 7, "tid": 1}
         for frame in range(41)]
CHOICES = {
    "a frame's name beside a busier worker": (paced("Game::main_loop()") + JOBS,
                                              ("Game::main_loop()", 40)),
    "the main thread beside one": (paced("Tick") + JOBS + [thread_name("Main", 1)], ("Tick", 40)),
    "a loop with parts beside one": (paced("Tick") + paced("World") + paced("Actors") + JOBS,
                                     ("Tick", 40)),
    "no sign of either": (paced("Tick") + JOBS, ("Job", 320)),
    "a main thread that only polls": (
        [zone("Poll", 16 * n, 0.1) for n in range(40)] + JOBS + [thread_name("Main", 1)],
        ("Job", 320)),
    "steps within a frame": (SUBSTEPS, ("Update", 40)),
    "marks around those": (SUBSTEPS + MARKS, ("frame", 40)),
    "marks that add nothing": (game(name="Tick") + MARKS, ("Tick", 40)),
    "one zone now and then between frames": (
        paced("Tick") + [zone("Save", 64 * n + 9, 1) for n in range(10)], ("Tick", 40)),
}


@pytest.mark.parametrize("case", CHOICES)
def test_a_likelier_frame_overrules_the_zone_with_most_time(framewhy, path, case):
    events, chosen = CHOICES[case]
    assert frames_from(framewhy, path, events) == chosen


@pytest.mark.parametrize("track, kind", [({"tid": "GPU"}, "gpu-work"), ({"pid": "GPU"}, "gpu-work"),
                                         ({"tid": "GPU uploads"}, "present")], ids=str)
def test_a_track_named_gpu_holds_gpu_work(framewhy, path, track, kind):
    events = loop(lambda frame: [("Update", 2), ("Present", 38 if frame == 20 else 8)])
    for frame in [event for event in events if event["name"] == "Frame"]:
        events.append(zone("Shadows", frame["ts"] / 1000 + 0.1, frame["dur"] / 1000 - 0.2, **track))
    answer = framewhy.json("explain", write(path, events))
    assert answer["stutters"][0]["cause"]["kind"] == kind
    assert [row["path"] for row in answer["passes"]] == ["Shadows"] * (kind == "gpu-work")


@pytest.mark.parametrize("name, kind", [("Physics", "cpu"), ("Run jobs", "compile")])
def test_a_compile_beside_a_long_zone_is_its_cause_only_if_that_runs_jobs(framewhy, path, name,
                                                                          kind):
    events = loop(lambda frame: [(name, 34 if frame == 20 else 4), ("Draw", 6)])
    events.append(zone("vkCreateGraphicsPipelines", 193.9, 30, tid=2))
    assert framewhy.json("explain", write(path, events))["stutters"][0]["cause"]["kind"] == kind


def test_the_layers_of_one_call_of_a_model_are_no_frames(framewhy):
    layers = loop(lambda _: [("model.py(9): forward", 5)], 12, "nn.Module: Block_{}", 300)
    trace = write(framewhy.cwd / "t.json", [*layers, zone("nn.Module: Net_0", 0, 361)])
    assert framewhy.json("explain", trace)["frames"]["count"] == 0


def test_a_fault_far_into_a_long_trace_has_its_own_line(framewhy, path):
    events = game(frames=3000)
    write(path, "[" + lines(events[:8000] + [zone("a", 1, -1)] + events[8000:]) + "]")
    answer = framewhy.json("explain", path)
    assert answer["frames"]["count"] == 3000
    assert "trace:8001: left out X events" in answer["warnings"][0]["message"]
    write(path, "[" + lines(events[:8000]) + ",\n{ph: X},\n" + lines(events[8000:]) + "]")
    assert "trace:8001: " in framewhy.run("explain", path, status=2).stderr


@pytest.mark.parametrize("count, period_ms, frames", [(400, 0.5, 0), (30, 2, 0), (30, 10, 30)])
def test_a_burst_of_calls_in_a_long_start_up_is_no_loop(framewhy, path, count, period_ms, frames):
    calls = [zone("read", 500 + period_ms * i, period_ms / 2) for i in range(count)]
    write(path, [zone("Start", 0, 4000), *calls, zone("Show", 4000, 5)])
    assert (framewhy.json("explain", path)["frames"] or {"count": 0})["count"] == frames


@pytest.mark.parametrize("first", ["EvaluateScript", "Start"])
def test_a_zone_that_never_ends_is_not_the_longest_work(framewhy, path, first):
    lost = {"ph": "B", "name": "Scavenge", "ts": 100_000, "pid": 7, "tid": 2}
    write(path, [zone(first, 0, 50), zone("Parse", 10, 5, tid=2), lost,
                 zone("Layout", 390, 10)])
    answer = framewhy.json("explain", path)
    assert [row["name"] for row in answer["zones"]] == [first, "Layout", "Parse"]
    assert '"Scavenge" never ends' in answer["warnings"][0]["message"]
