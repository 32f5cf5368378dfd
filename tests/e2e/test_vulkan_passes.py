"""GPU time by marker and pass, recorded from Vulkan programs under the validation layer."""

import random

import pytest
from pytest import approx

from vulkan_runs import VALIDATION, record, tags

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
    paths = [row["path"] for row in passes_of("vulkan_passes", "named-dispatches", "post")["passes"]]
    assert paths[0] == "post" and set(PASSES) < set(paths)


def test_each_frame_has_the_gpu_time_that_its_passes_sum_to(framewhy, programs, display):
    capture, _ = record(framewhy, display, programs / "vulkan_passes", "markers", FRAMES, "post")
    frames = framewhy.json("frames", capture, "--top", 0)["frames"]
    assert all(0 < frame["gpu_ms"] < frame["ms"] for frame in frames)
    mean_ms = sum(frame["gpu_ms"] for frame in frames) / FRAMES
    assert framewhy.json("passes", capture)["gpu"]["ms_per_frame"] == approx(mean_ms, rel=0.01)
