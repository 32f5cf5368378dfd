"""Each limit of docs/limits.md, from both sides. The big ones are in tests/full."""

import json

import frame_logs
import large_inputs
import pytest
from gputrace_bundles import Marker, write_bundle
from large_inputs import frames, trace, word
from limit_checks import expect_read, expect_refused
from traces import chrome_builder
from traces.chrome_builder import loop, thread_name, zone

JSON_FILES = {
    "chrome": ("explain", {"traceEvents": frames()}),
    "capframex": ("explain", json.loads(frame_logs.capframex([10.0] * 9))),
    "benchmark": ("triage", {"benchmark": {"workflow_name": "warehouse", "Mean FPS": 50.0}}),
}


@pytest.mark.parametrize("kind", JSON_FILES)
def test_json_may_nest_256_deep(framewhy, tmp_path, kind):
    command, document = JSON_FILES[kind]

    def nested(depth):
        path = tmp_path / "deep.json"
        path.write_text(json.dumps(document)[:-1] + ', "more": ' + "[" * (depth - 1)
                        + "]" * (depth - 1) + "}\n")
        return path
    expect_read(framewhy, command, nested(256))
    for depth in 257, 1_000_000:
        expect_refused(framewhy, command, nested(depth), "256")


def test_a_trace_is_recognised_although_its_first_name_is_long(framewhy, tmp_path):
    path = chrome_builder.write(tmp_path / "long.json", [zone("x" * 10**6, 0, 1), *frames()])
    assert framewhy.json("explain", path)["frames"]["count"] == 40


def test_zones_that_stay_open_are_counted_once_in_a_long_trace(framewhy, tmp_path):
    answer = framewhy.json("hot", large_inputs.trace_long_zones(tmp_path / "open.json", 2000))
    times = [row["total_ms"] for row in answer["functions"] if row["function"] == "Asset"]
    assert sorted(times) == pytest.approx([12 * (2000 - first) for first in range(7, -1, -1)])


def test_xml_may_nest_256_deep(framewhy, tmp_path, fixtures):
    def nested(depth):
        path = tmp_path / "deep.xml"
        path.write_text((fixtures / "triage/query.xml").read_text().replace(
            "<driver_version>", "<a>" * (depth - 1) + "</a>" * (depth - 1) + "<driver_version>"))
        return path
    expect_read(framewhy, "triage", nested(256))
    for depth in 257, 1_000_000:
        expect_refused(framewhy, "triage", nested(depth), "256")


def test_xml_entities_are_not_expanded_without_end(framewhy, tmp_path, fixtures):
    entities = "".join(f'<!ENTITY e{i} "{f"&e{i - 1};" * 10}">' for i in range(1, 12))
    path = tmp_path / "entities.xml"
    path.write_text((fixtures / "triage/query.xml").read_text().replace(
        'SYSTEM "nvsmi_device_v12.dtd"', f'[<!ENTITY e0 "x">{entities}]').replace("12.4", "&e11;"))
    expect_refused(framewhy, "triage", path, "entity")


def test_a_thread_may_have_4096_zones_open(framewhy, tmp_path):
    def nested(depth):
        return trace(tmp_path / "deep.json", frames() + [
            {"name": "Level", "ph": phase, "pid": 7, "tid": 2, "ts": time}
            for time, phase in enumerate("B" * depth + "E" * depth)])
    expect_read(framewhy, "explain", nested(4096))
    expect_refused(framewhy, "explain", nested(4097), "4096")


@pytest.mark.parametrize("command", ["explain", "nsight gputrace-stages"])
def test_gpu_markers_may_nest_4096_deep(framewhy, tmp_path, command):
    def nested(depth):
        path = write_bundle(tmp_path / "deep", [10], {"sm": 50})
        (path.parent / "BASE/D3DPERF_EVENTS.xls").write_text(
            "event_text\ttime_ms\n" + "".join(" " * 8 * level + "A\t5\n" for level in range(depth)))
        (path.parent / "BASE/GPUTRACE_REGIMES.xls").unlink()
        return path
    expect_read(framewhy, command, nested(4096))
    expect_refused(framewhy, command, nested(4097), "4096", named="D3DPERF_EVENTS.xls")


def test_a_log_may_have_20000_swap_chains(framewhy, tmp_path):
    def with_chains(count):
        path = tmp_path / "chains.csv"
        path.write_text("Application,ProcessID,SwapChainAddress,TimeInSeconds,MsBetweenPresents\n"
                        + "".join(f"game.exe,1,{i + 1:#x},{i / 100},10\n" for i in range(count)))
        return path
    expect_read(framewhy, "explain", with_chains(20000))
    expect_refused(framewhy, "explain", with_chains(20001), "20000")


def test_triage_takes_1024_gpus(framewhy, tmp_path):
    expect_read(framewhy, "triage", large_inputs.triage_gpus(tmp_path / "gpus.csv", 1024))
    too_many = large_inputs.triage_gpus(tmp_path / "gpus.csv", 1025)
    expect_refused(framewhy, "triage", too_many, "1024")


@pytest.mark.parametrize("command, flag", [
    ("events", "--name"), ("events", "--thread"), ("hot", "--thread"), ("explain", "--process"),
    ("nsight gputrace-actions", "--filter"), ("nsight gputrace-bandwidth", "--in-marker")])
def test_a_pattern_may_not_backtrack_without_end(framewhy, tmp_path, command, flag):
    def named(name):
        if command.startswith("nsight"):
            return write_bundle(tmp_path, [10], {"dram": 5}, [Marker(name, 5), Marker("a", 4)])
        return trace(tmp_path / "names.json", frames() + [
            zone(name, 1, 1, tid=2), thread_name(name, 2), thread_name("a", 1),
            {"name": "process_name", "ph": "M", "pid": 7, "args": {"name": name}}])
    expect_read(framewhy, command, named("a" * 12), flag, "^(a|aa)+$")
    expect_refused(framewhy, command, named("a" * 60 + "!"), "backtracks", flag, "^(a|aa)+$",
                   named=str(tmp_path))


def long_name(number):
    return f"{word(number)}<{'影' * 3000}>::end"


def crowded_trace(path):
    """Stutters with as many causes, threads and passes, all with long names."""
    events = loop(lambda frame: [(long_name(frame), 30)] if frame % 4 == 0 else [("Work", 10)], 120)
    events += [thread_name(long_name(tid), tid) for tid in range(1, 30)]
    events += [zone(long_name(tid), 31, 20, tid=tid) for tid in range(2, 30)]
    events += [event for i in range(40)
               for event in large_inputs.kernel(long_name(i), 40 * i, 9, i, i)]
    return trace(path, events)


@pytest.mark.parametrize("command", ["explain", "frames", "frame 4", "events", "hot", "calls",
                                     "syncs", "passes", "diff t.json", "diff other.json",
                                     "check --max-frame-ms 50 --baseline t.json"])
def test_default_answers_stay_under_20_kb(framewhy, tmp_path, command):
    name, *operands = command.split()
    trace(tmp_path / "other.json", frames(120))
    output = framewhy.run(name, crowded_trace(tmp_path / "t.json"), *operands, "--json").stdout
    assert len(output.encode()) <= 20000 and json.loads(output)["schema"] == 1


def test_a_shortened_answer_says_so_and_top_gives_all(framewhy, tmp_path):
    path = crowded_trace(tmp_path / "t.json")
    short, whole = framewhy.json("explain", path), framewhy.json("explain", path, "--top", 0)
    assert short["frames"] == whole["frames"] and short["shortened"] and "shortened" not in whole
    assert len(short["stutters"]) + short["omitted"].get("stutters", 0) == len(whole["stutters"])
    start, end = short["stutters"][0]["cause"]["name"].split("…")
    name = whole["stutters"][0]["cause"]["name"]
    assert len(name) > 3000 and name.startswith(start) and name.endswith(end) and "::end" in end


@pytest.mark.parametrize("shape",
                         [name for name in large_inputs.SHAPES if name.startswith("triage")])
def test_triage_of_a_crowded_machine_stays_under_20_kb(framewhy, tmp_path, shape):
    write, usual = large_inputs.SHAPES[shape]
    output = framewhy.run("triage", write(tmp_path / "saved.txt", usual), "--json").stdout
    assert len(output.encode()) <= 20000 and json.loads(output)["bottleneck"]["kind"]
