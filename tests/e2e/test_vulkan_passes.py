"""GPU time by marker and pass, recorded from Vulkan programs under the validation layer."""

import random

import pytest
from pytest import approx

from answers import tags
from vulkan_runs import VALIDATION, record

FRAMES = 8
PASSES = ["shadows", "lighting", "post"]
MARKED = [("vulkan_passes", case) for case in (
    "markers", "inside-a-pass", "across-submits", "never-closed", "queue-labels", "debug-marker",
    "secondaries", "shared-secondaries", "reused")] + [("vulkan_rendering", case) for case in (
        "dynamic", "multiview", "suspended", "around-secondaries")]


@pytest.fixture
def passes_of(framewhy, programs, display):
    def run(program, case, heavy):
        capture, messages = record(framewhy, {**display, **VALIDATION}, programs / program, case,
                                   FRAMES, heavy)
        assert messages == ""
        return framewhy.json("passes", capture)
    return run


@pytest.mark.parametrize("program, case", MARKED)
def test_the_heavy_marker_ranks_first_under_its_parent(passes_of, program, case):
    heavy = random.Random(case).choice(PASSES)
    answer = passes_of(program, case, heavy)
    rows = {row["path"]: row for row in answer["passes"] if row["marker"]}
    assert list(rows)[:2] == ["scene", f"scene/{heavy}"]
    assert set(rows) == {"scene", *(f"scene/{name}" for name in PASSES)}
    assert rows[f"scene/{heavy}"]["share"] > 0.5
    assert answer["gpu"]["frames"] == FRAMES


@pytest.mark.parametrize("case, runs_a_frame", [("markers", 1), ("secondaries", 1), ("reused", 2)])
def test_every_run_of_a_marker_is_timed_once(passes_of, case, runs_a_frame):
    rows = passes_of("vulkan_passes", case, "post")["passes"]
    assert [row["count"] for row in rows] == [runs_a_frame * FRAMES] * 4


def test_without_markers_the_heavy_render_pass_ranks_first(passes_of):
    answer = passes_of("vulkan_passes", "unmarked", "lighting")
    assert answer["passes"][0]["path"] == "render pass 2 (160x120)"
    assert [row["count"] for row in answer["passes"]] == [FRAMES] * 3
    assert any("no debug markers" in sentence for sentence in answer["missing"])


def test_dispatches_in_a_row_are_one_pass_and_a_candidate_for_async(passes_of):
    answer = passes_of("vulkan_passes", "dispatches", "post")
    assert [(row["path"], row["work"]) for row in answer["passes"]] == [
        ("dispatch run 1", "compute"), ("render pass 1 (160x120)", "graphics")]
    assert "async-compute" in tags(answer)


def test_a_named_pipeline_names_its_dispatches(passes_of):
    answer = passes_of("vulkan_passes", "named-dispatches", "post")
    paths = [row["path"] for row in answer["passes"]]
    assert paths[0] == "post" and set(PASSES) < set(paths)


def test_each_frame_has_the_gpu_time_that_its_passes_sum_to(framewhy, programs, display):
    capture, _ = record(framewhy, display, programs / "vulkan_passes", "markers", FRAMES, "post")
    frames = framewhy.json("frames", capture, "--top", 0)["frames"]
    assert all(0 < frame["gpu_ms"] < frame["ms"] for frame in frames)
    mean_ms = sum(frame["gpu_ms"] for frame in frames) / FRAMES
    assert framewhy.json("passes", capture)["gpu"]["ms_per_frame"] == approx(mean_ms, rel=0.01)


def test_without_a_calibrated_clock_work_lies_between_its_submit_and_its_wait(framewhy, programs,
                                                                              display):
    capture, messages = record(framewhy, {**display, **VALIDATION}, programs / "vulkan_signals",
                               "uncalibrated", FRAMES, flags=["--frame-on", "vkQueueWaitIdle"])
    assert messages == ""
    for frame in range(1, FRAMES + 1):
        events = framewhy.json("events", capture, "--frame", frame, "--top", 0)["events"]
        (submit,), (work,), (wait,) = (
            [event for event in events if (event["kind"], event["name"]) == wanted]
            for wanted in [("submit", "vkQueueSubmit"), ("gpu", "copy run 1"),
                           ("gpu-wait", "vkQueueWaitIdle")])
        assert submit["start_s"] <= work["start_s"]
        assert work["start_s"] + work["ms"] / 1000 <= wait["start_s"] + wait["ms"] / 1000 + 1e-5


def test_timing_a_gpu_that_runs_frames_behind_does_not_wait_for_it(framewhy, programs, stand_in):
    gpu_ms = 30
    env = {**stand_in, "STAND_IN_HZ": "0", "STAND_IN_GPU_MS": str(gpu_ms)}
    capture, _ = record(framewhy, env, programs / "vulkan_passes", "markers", FRAMES, "none")
    calls = {row["name"]: row for row in framewhy.json("calls", capture, "--top", 0)["calls"]}
    own_ms = calls["vkQueueSubmit"]["total_ms"] + calls["vkQueuePresentKHR"]["total_ms"]
    assert own_ms < FRAMES * gpu_ms / 4
    assert all(frame["gpu_ms"] >= gpu_ms for frame in framewhy.json("frames", capture)["frames"])
