"""The passes command, on constructed captures whose every time is known."""

import random
import subprocess

import pytest
from answers import tag_list
from pytest import approx

MARKER, COMPUTE, GRAPHICS = 2, 8, 16
FRAME_MS, FRAMES = 10, 30
QUEUES = [f"queue {GRAPHICS | COMPUTE} graphics", f"queue {COMPUTE} compute"]


def work(start_ms, end_ms, name=None, flags=GRAPHICS, queue=0, submit_ms=None):
    """A marker, or without a name a whole submit. Times count from the start of the frame."""
    def line(frame_us):
        times = (start_ms, end_ms, start_ms if submit_ms is None else submit_ms)
        start, end, submit = (frame_us + round(1000 * ms) for ms in times)
        kind = flags | (MARKER if name else 0)
        return f"gpu {queue} {start} {end} {submit} {kind} {name or 'vkQueueSubmit'}"
    return line


def call(start_ms, end_ms, name):
    return lambda frame_us: f"call {frame_us + 1000 * start_ms} {frame_us + 1000 * end_ms} {name}"


@pytest.fixture
def construct(programs, tmp_path):
    def build(frame):
        """`frame` is a list of work and calls, or gives one for a frame's number."""
        lines = [*QUEUES, f"present {1000 * FRAME_MS}"]
        for number in range(1, FRAMES + 1):
            start_us = 1000 * FRAME_MS * number
            lines += [item(start_us) for item in (frame(number) if callable(frame) else frame)]
            lines.append(f"present {start_us + 1000 * FRAME_MS}")
        path = tmp_path / "constructed.fwy"
        subprocess.run([programs / "construct_queues", path], input="\n".join(lines), text=True,
                       check=True)
        return path
    return build


def by_path(answer):
    return {row["path"]: row for row in answer["passes"]}


NESTED = [work(1, 9), work(1, 8, "scene"), work(1, 2, "shadows"), work(2, 7, "lighting"),
          work(8, 9, "ui")]


def test_markers_nest_and_rank_by_time(framewhy, construct):
    answer = framewhy.json("passes", construct(NESTED))
    assert [row["path"] for row in answer["passes"]][:2] == ["scene", "scene/lighting"]
    rows = by_path(answer)
    assert rows["scene/lighting"]["ms_per_frame"] == approx(5)
    assert rows["scene/lighting"]["share"] == approx(5 / 8)
    assert rows["scene"]["self_ms_per_frame"] == approx(7 - 1 - 5)
    assert rows["ui"]["count"] == FRAMES
    assert answer["gpu"]["ms_per_frame"] == approx(8)


def test_the_text_shows_each_pass_under_its_parent(framewhy, construct):
    lines = framewhy.run("passes", construct(NESTED)).stdout.splitlines()
    assert lines[0] == f"The GPU is busy 8.0 ms a frame, over {FRAMES} frames."
    names = [line[:line.index(line.split()[1])].rstrip() for line in lines[2:6]]
    assert names == ["  scene", "    lighting", "    shadows", "  ui"]
    assert lines[-1].startswith("Next: framewhy ")


def test_top_says_how_many_passes_it_left_out(framewhy, construct):
    answer = framewhy.json("passes", construct(NESTED), "--top", 1)
    assert (len(answer["passes"]), answer["omitted"]["passes"]) == (1, 3)


def test_markers_numbered_by_frame_are_one_pass(framewhy, construct):
    capture = construct(lambda number: [work(1, 5), work(1, 5, f"Frame {number}"),
                                        work(1, 2, "Cascade 1"), work(2, 4, "Cascade 2")])
    assert list(by_path(framewhy.json("passes", capture))) == [
        "Frame N", "Frame N/Cascade 2", "Frame N/Cascade 1"]


def test_an_idle_gap_names_what_the_cpu_did_in_it(framewhy, construct):
    capture = construct([work(0.001, 4), call(4, 9, "fsync"), call(1, 3, "vkAllocateMemory")])
    idle = framewhy.json("passes", capture)["idle"]
    assert idle["ms_per_frame"] == approx(6, abs=0.01)
    assert idle["activities"][0]["name"] == "fsync"
    assert idle["activities"][0]["ms_per_frame"] == approx(5)
    assert "vkAllocateMemory" not in [activity["name"] for activity in idle["activities"]]
    assert idle["longest_gaps"][0]["name"] == "fsync"
    assert "in fsync" in framewhy.run("passes", capture).stdout


def test_work_missing_from_the_last_frames_is_not_the_longest_gap(framewhy, construct):
    capture = construct(lambda number: [] if number in (7, FRAMES - 1, FRAMES) else [work(1, 9)])
    gap = framewhy.json("passes", capture)["idle"]["longest_gaps"][0]
    assert (gap["frame"], gap["ms"]) == (7, approx(FRAME_MS + 2))


def test_idle_time_with_work_already_submitted_is_told_apart(framewhy, construct):
    idle = framewhy.json("passes", construct([work(6, 10, submit_ms=1)]))["idle"]
    assert (idle["ms_per_frame"], idle["queued_ms_per_frame"]) == approx((6, 5))


def test_overlap_between_queues_is_measured(framewhy, construct):
    answer = framewhy.json("passes", construct(
        [work(1, 7), work(1, 7, "draw"),
         work(5, 9, None, COMPUTE, queue=1), work(5, 9, "particles", COMPUTE, queue=1)]))
    queues = {queue["name"]: queue for queue in answer["queues"]}
    assert queues["graphics"]["ms_per_frame"] == approx(6)
    assert queues["compute"]["ms_per_frame"] == approx(4)
    assert queues["compute"]["overlap_ms_per_frame"] == approx(2)
    assert answer["gpu"]["ms_per_frame"] == approx(8)
    assert by_path(answer)["particles"]["queue"] == "compute"
    assert answer["async_candidates"] == [] and tag_list(answer) == []


def test_a_compute_queue_that_never_overlaps_is_a_finding(framewhy, construct):
    capture = construct([work(1, 6), work(6, 9, None, COMPUTE, queue=1)])
    assert tag_list(framewhy.json("passes", capture)) == ["queues-take-turns"]


def test_compute_on_the_graphics_queue_is_a_candidate_for_async(framewhy, construct):
    answer = framewhy.json("passes", construct(
        [work(1, 9, None, GRAPHICS | COMPUTE), work(1, 6, "draw"), work(6, 8.9, "ssao", COMPUTE),
         work(6, 8, "blur", COMPUTE), work(8.9, 9, "tiny", COMPUTE)]))
    assert [row["path"] for row in answer["async_candidates"]] == ["ssao"]
    assert tag_list(answer) == ["async-compute"]


def test_a_program_that_only_computes_gets_no_async_advice(framewhy, construct):
    capture = construct([work(1, 9, None, COMPUTE), work(1, 9, "solve", COMPUTE)])
    assert tag_list(framewhy.json("passes", capture)) == []


def test_a_capture_without_gpu_times_says_so(framewhy, construct):
    capture = construct([call(1, 2, "fsync")])
    answer = framewhy.json("passes", capture)
    assert answer["passes"] == [] and answer["gpu"]["ms_per_frame"] is None
    assert any("no timed GPU work" in sentence for sentence in answer["missing"])
    assert framewhy.run("passes", capture).stdout.startswith("No GPU work was timed.")


def test_a_markers_name_cannot_control_the_terminal(framewhy, construct):
    capture = construct([work(1, 5), work(1, 5, "\x1b[2Jred", COMPUTE), work(6, 7)])
    assert "\x1b" not in framewhy.run("passes", capture).stdout
    assert "\x1b[2Jred" in by_path(framewhy.json("passes", capture))


@pytest.mark.parametrize("seed", range(8))
def test_busy_idle_and_overlap_agree_with_a_count_of_milliseconds(framewhy, construct, seed):
    chance = random.Random(seed)
    busy = {number: [{ms for ms in range(1, FRAME_MS) if chance.random() < 0.5} for _ in QUEUES]
            for number in range(1, FRAMES + 1)}
    answer = framewhy.json("passes", construct(lambda number: [
        work(ms, ms + 1, queue=queue) for queue, own in enumerate(busy[number]) for ms in own]))
    either = sum(len(first | second) for first, second in busy.values()) / FRAMES
    both = sum(len(first & second) for first, second in busy.values()) / FRAMES
    assert answer["gpu"]["ms_per_frame"] == approx(either, abs=0.001)
    assert answer["gpu"]["overlap_ms_per_frame"] == approx(both, abs=0.001)
    assert answer["idle"]["ms_per_frame"] == approx(FRAME_MS - either, abs=0.001)
