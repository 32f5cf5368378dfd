"""explain, frames and passes on a GPU Trace export."""

import pytest
from answers import tag_list
from gputrace_bundles import Marker, write_bundle, write_game
from pytest import approx


def test_the_trace_its_folder_and_its_tables_all_open(framewhy, tmp_path):
    trace = write_game(tmp_path, settings={"Process File Name": r"C:\Games\Hero.exe"})
    trace.write_bytes(b"")
    for path in trace, tmp_path, "BASE", "BASE/FRAME.xls", "BASE/GPUTRACE_FRAME.xls":
        answer = framewhy.json("explain", path)
        assert (answer["source"]["format"], answer["source"]["process"]) == ("gputrace", "Hero.exe")
        assert (answer["frames"]["count"], answer["frames"]["mean_ms"]) == (2, 20)


def test_a_trace_without_tables_says_how_to_export_them(framewhy, tmp_path):
    (tmp_path / "lone.ngfx-gputrace").write_bytes(b"WRPV")
    assert "--auto-export" in framewhy.run("explain", "lone.ngfx-gputrace", status=2).stderr


def test_frames_count_from_zero_with_the_time_that_the_gpu_was_active(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [2, float("nan"), 8], {"active": [25, 1, 100]})
    frames = framewhy.json("frames", trace)["frames"]
    assert [(f["frame"], f["ms"], f["gpu_ms"], f["cpu_ms"]) for f in frames] == [
        (0, 2, 0.5, None), (2, 8, 8, None)]


def test_passes_have_exact_times_even_where_markers_overlap(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [10, 10], markers=[
        Marker("Scene", [6, 8], children=[Marker("Sky", 5), Marker("Sky", 1), Marker("Rain", 4)]),
        Marker("Async", 9)])
    passes = framewhy.json("passes", trace)["passes"]
    assert [(p["path"], p["ms_per_frame"], p["share"]) for p in passes] == [
        ("Async", 9, 0.9), ("Scene", 7, 0.7), ("Scene/Sky", 6, 0.6), ("Scene/Rain", 4, 0.4)]
    later = framewhy.json("passes", trace, "--from", 0.01)["passes"]
    assert (later[1]["path"], later[1]["ms_per_frame"]) == ("Scene", 8)


def test_explain_names_the_unit_that_limits_each_top_pass(framewhy, tmp_path):
    trace = write_game(tmp_path)
    answer = framewhy.json("explain", trace)

    assert answer["bound"]["kind"] == "gpu"
    top = answer["gpu_profile"]["top_passes"]
    assert [(p["path"], p["limiter"]["key"], p["limiter"]["avg_pct"]) for p in top] == [
        ("Frame/Lighting", "sm", 85), ("Frame/GBuffer", "crop", 88), ("Frame/Post", "dram", 84)]
    assert "L1 hit rate is 60.0%" in top[2]["limiter"]["detail"]
    assert tag_list(answer).count("pass-limiter") == 3
    text = framewhy.run("explain", trace).stdout
    assert text.count("limited by") == text.count("Try:") == 3 and len(text.splitlines()) < 35


def test_a_unit_far_from_its_peak_is_not_called_the_limit(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [5], {"active": 99, "sm": 35}, [Marker("Shadows", 5)])
    assert framewhy.json("passes", trace)["passes"][0]["limiter"]["limits"] is False
    assert "limited by" not in framewhy.run("explain", trace).stdout


@pytest.mark.parametrize("metrics, bound, found, absent", [
    ({"active": 30, "l1_hits": 20}, "not-gpu", "gpu-idle", "l1-hit-low"),
    ({"active": 99, "dram": 90, "sm": 72, "l1_hits": 20}, "gpu", "l1-hit-low", "sm-saturated"),
    ({"active": 99, "dram": 10, "sm": 90, "l1_hits": 20}, "gpu", "sm-saturated", "l1-hit-low"),
    ({"sm": 90}, "unknown", "sm-saturated", "gpu-idle"),
])
def test_explain_follows_the_order_of_investigation(framewhy, tmp_path, metrics, bound, found,
                                                    absent):
    answer = framewhy.json("explain", write_bundle(tmp_path, [5, 5], metrics))
    assert answer["bound"]["kind"] == bound
    assert found in tag_list(answer) and absent not in tag_list(answer)


def test_compute_on_the_graphics_queue_is_an_opportunity(framewhy, tmp_path):
    metrics = {"active": 100, "sync": 40, "async": 0, "sm": 50, "draws": 90}
    trace = write_bundle(tmp_path, [10], metrics, [
        Marker("Shadows", 6, {"sync": 0}), Marker("SSAO", 4, {"sync": 99, "draws": 0})])
    answer = framewhy.json("passes", trace)
    assert "async-compute" in tag_list(answer)
    assert [candidate["path"] for candidate in answer["async_candidates"]] == ["SSAO"]

    trace = write_bundle(tmp_path, [10], metrics | {"sync": 5, "async": 35})
    assert "async-compute" not in tag_list(framewhy.json("explain", trace))
    assert "Async compute is in use" in framewhy.run("explain", trace).stdout


@pytest.mark.parametrize("tables, settings, locked", [
    ("BASE", {"GPU Clocks": "Locked to Base"}, True), ("BASE", {}, True),
    ("BASE", {"GPU Clocks": "Locked to Boost"}, False), ("BASE_UNLOCKED", {}, False)])
def test_locked_clocks_are_pointed_out(framewhy, tmp_path, tables, settings, locked):
    trace = write_game(tmp_path, tables=tables, settings=settings)
    assert ("locked-clocks" in tag_list(framewhy.json("explain", trace))) == locked
    assert ("longer than in play" in framewhy.run("explain", trace).stdout) == locked


def test_a_stutter_is_traced_to_the_pass_that_grew(framewhy, tmp_path):
    def spike(usual):
        return [usual + 20 * (frame == 12) for frame in range(30)]

    trace = write_bundle(tmp_path, spike(10), {"active": 99}, [
        Marker("Scene", 6), Marker("Shadows", spike(4), children=[
            Marker("Near", 2), Marker("Far", spike(1))])])
    [stutter] = framewhy.json("explain", trace)["stutters"]
    cause = stutter["cause"]
    assert (stutter["frame"], cause["kind"], cause["name"], cause["ms"]) == (
        12, "gpu-work", "Shadows/Far", 21)


def test_a_program_that_never_presents_has_totals(framewhy, tmp_path):
    trace = write_bundle(tmp_path, [], {"active": 97, "sm": 90}, [Marker("Solve", 40)])
    answer = framewhy.json("explain", trace)
    assert answer["bound"]["kind"] == "gpu"
    assert (answer["passes"][0]["total_ms"], answer["passes"][0]["ms_per_frame"]) == (40, None)


def test_real_exports_are_explained(framewhy, samples):
    lighting = framewhy.json("explain", samples / "gputrace/lighting")
    assert lighting["passes"][0]["path"] == "WorldLighting.FineCH"
    assert lighting["passes"][0]["share"] == approx(0.417279, rel=1e-5)
    alternating = framewhy.json("explain", samples / "gputrace/alternating-frames")
    assert alternating["bound"]["kind"] == "not-gpu" and "uneven-frames" in tag_list(alternating)
