"""The seven diagnoses: each verdict at its threshold, just short of it, and without data."""

import pytest
from gputrace_bundles import PEAK, Marker, ask, write_bundle, write_game
from pytest import approx

WARPS = {"vtg": 0, "cs": 0}


def warp_states(**warps):
    return {f"GPUTrace.PCSampler.tpc__warps_issue_stalled_{state}.avg.per_cycle_elapsed": count
            for state, count in warps.items()}


STALLED = warp_states(selected=1, not_selected=3, barrier=12, wait=4)
CASES = [
    ("shader-bound", {"sm": 39, "ps": 20, "vtg": 5, "cs": 0, **STALLED}, "sm_stalls:medium"),
    ("shader-bound", {"sm": 40, "ps": 20, "vtg": 5, "cs": 0, **STALLED}, "sm_pressure:medium"),
    ("shader-bound", {"sm": 39, "ps": 20, "vtg": 4, "cs": 0, **STALLED}, ""),
    ("shader-bound", {"sm": 9, "ps": 20, "vtg": 5, "cs": 0, **STALLED, **warp_states(wait=3)}, ""),
    ("shader-bound", {"sm": 9, "ps": 20, "vtg": 5, "cs": 0, **warp_states(barrier=9)}, ""),
    ("stalls", {"active": 85.1}, "gpu_busy:info"),
    ("stalls", {"active": 85}, "gpu_minor_idle:info"),
    ("stalls", {"active": 70, "copy": 19.9}, "gpu_idle:medium"),
    ("stalls", {"active": 50, "copy": 20}, "gpu_idle:high dma_pressure:medium"),
    ("stalls", {"copy": 40}, "data_missing:info dma_pressure:high"),
    ("stalls", {f"FE_A.T.gpu__engine_cycles_active_gr_or_ce{PEAK}": 9}, "gpu_idle:high"),
    ("bandwidth", {"dram": 59.9, "sm": 44.9}, "balanced:info"),
    ("bandwidth", {"dram": 60, "sm": 44.9}, "dram_pressure:medium memory_bound:info"),
    ("bandwidth", {f"dram__sectors{PEAK}": 80, "sm": 80}, "dram_saturated:high balanced:info"),
    ("bandwidth", {"l2": 80, "l1tex": 79}, "l2_saturated:high l1tex_pressure:medium "
                                           "data_missing:info"),
    ("bandwidth", {"pcie": 30, "sm": 45.1}, "pcie_pressure:medium compute_bound:info"),
    ("bandwidth", {"pcie": 85, "sm": 85}, "pcie_pressure:high balanced:info"),
    ("bandwidth", {f"xsm__throughput{PEAK}": 90, "dram": 5}, "data_missing:info"),
    ("shader-bound", {"sm": 39.9, "ps": 24.9}, ""),
    ("shader-bound", {"sm": 40, "ps": 25, "empty": 25, **WARPS},
     "sm_pressure:medium ps_dominant:info"),
    ("shader-bound", {"sm": 70, "cs": 30, "ps": 1, "vtg": 1, "empty": 60},
     "sm_saturated:high cs_dominant:info"),
    ("shader-bound", {"sm": 30, "ps": 20, "empty": 21, **WARPS}, "low_occupancy:medium"),
    ("shader-bound", {"sm": 30, "ps": 20, "empty": 21}, ""),
    ("shader-bound", {"sm": 5, "active": 100, "sync": 28, "async": 2}, "async_underused:medium"),
    ("shader-bound", {"sm": 5, "active": 100, "sync": 27, "async": 3}, ""),
    ("texture-cache", {"l1_hits": 85, "l1tex": 59}, "l1_hit_healthy:info"),
    ("texture-cache", {"l1_hits": 89, "l1tex": 60},
     "l1_hit_healthy:info l1_pressure_with_misses:medium"),
    ("texture-cache", {"l1_hits": 80, "l2_hits": 50, "dram": 60},
     "l1_hit_moderate:medium miss_to_dram_high:medium"),
    ("texture-cache", {"l1_hits": 60, "l2_hits": 50, "dram": 60},
     "l1_hit_low:high miss_to_dram_high:high cache_miss_drives_dram:high"),
    ("overdraw", {"written": 149, "zcull": 10, "accepted": 7}, "overdraw_low:info"),
    ("overdraw", {"written": 300, "zcull": 100, "accepted": 71},
     "overdraw_moderate:medium zcull_underused:medium"),
    ("overdraw", {"written": 301, "tested": 10, "passed": 7, "crop_writes": 70},
     "overdraw_high:high late_z_attrition_high:medium crop_bandwidth_pressure:medium"),
    ("overdraw", {"tested": 0, "passed": 7, "crop_writes": 85},
     "data_missing:info crop_bandwidth_pressure:high"),
    ("geometry", {"pixels": 39, "prims": 10, "vaf": 60, "pda": 80},
     "micro_triangles:high pda_pressure:high"),
    ("geometry", {"pixels": 40, "prims": 10, "zcull": 60, "raster": 60},
     "small_triangles:medium msaa_active:info raster_pressure:medium"),
    ("geometry", {"pixels": 160, "prims": 10, "vaf": 59}, "triangle_size_healthy:info"),
    ("geometry", {"pixels": 0, "prims": 0}, "data_missing:info"),
]


def verdicts(answer):
    return [f"{verdict['tag']}:{verdict['severity']}" for verdict in answer["verdict"]]


@pytest.mark.parametrize("name, metrics, expected", CASES)
def test_verdicts_follow_their_thresholds(framewhy, tmp_path, name, metrics, expected):
    trace = write_bundle(tmp_path, [3.3, 4.1, 4.7], metrics)
    flags = ["--resolution", "10x10"] if name == "overdraw" else []
    assert verdicts(ask(framewhy, f"gputrace-{name}", trace, *flags)) == expected.split()


@pytest.mark.parametrize("name", ["bandwidth", "shader-bound", "texture-cache", "overdraw",
                                  "geometry"])
def test_missing_metrics_give_null_and_name_the_metric_set(framewhy, tmp_path, name):
    answer = ask(framewhy, f"gputrace-{name}", write_bundle(tmp_path, [5], {"copy": 1}))

    signals = answer["global_ratios" if name == "overdraw" else "global_signals"]
    assert all(value in (None, []) for value in signals.values())
    assert answer["global_values"] == dict.fromkeys(answer["metrics_missing"])
    assert verdicts(answer) == ["data_missing:info"]
    assert "Throughput Metrics" in answer["note"]


def test_in_marker_moves_the_verdict_to_those_markers(framewhy, tmp_path):
    game = write_game(tmp_path)
    whole, post = (ask(framewhy, "gputrace-bandwidth", game, *flags)
                   for flags in ([], ["--in-marker", "post"]))

    assert verdicts(whole) == ["compute_bound:info"] and whole["in_marker_signals"] is None
    assert verdicts(post) == ["dram_saturated:high", "memory_bound:info"]
    assert {verdict["scope"] for verdict in post["verdict"]} == {"in_marker"}
    assert post["scope"] == {"in_marker_pattern": "post", "matched_markers": 1}
    assert post["global_signals"] == whole["global_signals"]
    assert post["in_marker_signals"]["tier_ranking"][0] == {"tier": "dram_pct", "pct": 84}


def test_empty_warp_slots_are_occupancy_and_not_stalls(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [5], {"sm": 20, "ps": 30, "empty": 50, **WARPS})
    signals = ask(framewhy, "gputrace-shader-bound", trace)["global_signals"]
    assert (signals["occupancy_pct"], signals["sm_stall_ratio"]) == (37.5, None)


def test_sampled_warp_states_give_the_stall_ratio_and_its_reason(framewhy, tmp_path):
    queue = "tpc__warps_active_shader_cs_queue_%s_realtime" + PEAK
    metrics = {"sm": 20, "active": 99, "ps": 0, "vtg": 0, queue % "sync": 20, queue % "async": 10,
               **STALLED}
    trace = write_bundle(tmp_path, [5], metrics, [Marker("Blur", 5, warp_states(barrier=32))])

    answer = ask(framewhy, "gputrace-shader-bound", trace, "--in-marker", "Blur")

    assert answer["global_signals"]["sm_stall_ratio"] == 16 / 20
    assert answer["in_marker_signals"]["stall_ranking"] == [
        {"reason": "barrier", "share": 32 / 40}, {"reason": "wait", "share": 4 / 40}]
    assert answer["in_marker_values"]["cs_warps_active"] == 20 + 10
    [blur] = framewhy.json("passes", trace)["passes"]
    assert "barrier" in blur["limiter"]["detail"]


def test_overdraw_needs_a_resolution(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [5], {"pixels": 500, "written": 400})
    answer = ask(framewhy, "gputrace-overdraw", trace)
    assert answer["global_ratios"]["overdraw_ratio"] is None
    assert answer["global_ratios"]["pixels_in_per_written"] == 1.25
    assert "--resolution" in answer["verdict"][0]["message"]
    framewhy.run("nsight", "gputrace-overdraw", trace, "--resolution", "0x9", status=2)


@pytest.mark.parametrize("ms, coverage, place", [(2, 20, "between"), (10.5, 100, "inside")])
def test_coverage_says_where_the_gpu_idles(framewhy, tmp_path, ms, coverage, place):
    trace = write_bundle(tmp_path, [10], {"active": 20}, [Marker("Scene", ms)])
    answer = ask(framewhy, "gputrace-stalls", trace)
    assert answer["topology"]["marker_coverage_pct"] == coverage
    assert place in answer["verdict"][0]["message"]
    assert ("low_marker_coverage:medium" in verdicts(answer)) == (coverage < 80)


@pytest.mark.parametrize("frames, uneven", [([1, 2, 1, 2], True), ([1, 2, 1], False),
                                            ([1, 1, 9, 1, 1, 1], False)])
def test_only_frames_that_keep_alternating_are_uneven(framewhy, tmp_path, frames, uneven):
    answer = ask(framewhy, "gputrace-stalls", write_bundle(tmp_path, frames))
    assert ("uneven_frames:medium" in verdicts(answer)) == uneven


def test_draws_finds_small_leaves_and_state_changes(framewhy, tmp_path):
    markers = [Marker("Mesh", [0.002, 0.006])] * 7 + [
        Marker("ShadowMap", 1), Marker("Depth.CLEAR", [2, 4]), Marker("Edge", 0.005)]
    answer = ask(framewhy, "gputrace-draws", write_bundle(tmp_path, [9, 11], {"draws": 8}, markers))

    signals = answer["signals"]
    assert signals["top_leaf_names"][0] == {"name": "Mesh", "count": 7}
    assert (signals["small_leaf_pct"], signals["state_change_ms_per_frame"]) == (0.7, 3)
    assert (signals["median_leaf_ms"], signals["draw_count"]) == (approx(0.004), 8)
    assert verdicts(answer) == ["leaf_count:info", "many_small_leaves:high",
                                "state_change_heavy:high"]
