"""Frame statistics, stutters and stretches against their definitions, on seeded frame times."""

import math
import random
import statistics

import pytest
from pytest import approx


@pytest.fixture
def log(tmp_path):
    def write(times_ms):
        path = tmp_path / "log.csv"
        rows = [f"game.exe,1,0x1,{ms:.4f}" for ms in times_ms]
        header = "Application,ProcessID,SwapChainAddress,MsBetweenPresents"
        path.write_text("\n".join([header, *rows, ""]))
        return path
    return write


def random_times(seed):
    rng = random.Random(seed)
    usual = rng.choice([2, 7, 16.7, 40])
    return [round(usual * rng.uniform(0.95, 1.05) + (rng.random() < 0.03) * rng.uniform(2, 60), 4)
            for _ in range(rng.choice([1, 2, 18, 99, 100, 101, 700]))]


def expected_ms(times, index):
    return statistics.median(times[max(0, index - 9):index + 10])


@pytest.mark.parametrize("seed", range(25))
def test_statistics_and_stutters_follow_their_definitions(framewhy, log, seed):
    times = random_times(seed)
    answer = framewhy.json("explain", log(times), "--top", 0, "--target-fps", 100)
    ordered, count = sorted(times), len(times)
    stutters = [i + 1 for i, ms in enumerate(times)
                if ms > expected_ms(times, i) + 4 and ms > 1.2 * expected_ms(times, i)]
    wanted = {
        "count": count, "mean_ms": statistics.mean(times), "median_ms": statistics.median(times),
        "p95_ms": ordered[math.ceil(95 * count / 100) - 1], "max_ms": ordered[-1],
        "p99_ms": ordered[math.ceil(99 * count / 100) - 1],
        "avg_fps": 1000 / statistics.mean(times),
        "low_1pct_fps": 1000 / statistics.mean(ordered[-(count // 100 + 1):]),
        "slow": sum(ms > 10 for ms in times), "stutters": len(stutters)}
    assert {key: answer["frames"][key] for key in wanted} == approx(wanted, rel=1e-5)
    assert [row["frame"] for row in answer["stutters"]] == sorted(stutters,
                                                                  key=lambda n: -times[n - 1])


@pytest.mark.parametrize("usual, slow, stutters", [(10, 14, 0), (10, 14.1, 1), (50, 60, 0),
                                                   (50, 60.1, 1)])
def test_a_stutter_is_over_both_4_ms_and_a_fifth(framewhy, log, usual, slow, stutters):
    answer = framewhy.json("explain", log([usual] * 20 + [slow] + [usual] * 20))
    assert answer["frames"]["stutters"] == stutters


def test_ten_slow_frames_are_a_stretch_and_nine_are_stutters(framewhy, log):
    ten = framewhy.json("explain", log([10] * 50 + [20] * 10 + [10] * 50))
    assert [(row["first_frame"], row["last_frame"], row["ms"], row["expected_ms"])
            for row in ten["stretches"]] == [(51, 60, 20, 10)]
    nine = framewhy.json("explain", log([10] * 50 + [20] * 9 + [10] * 50))
    assert (nine["stretches"], nine["frames"]["stutters"]) == ([], 9)


def test_quick_first_frames_do_not_make_the_whole_run_a_stretch(framewhy, log):
    assert framewhy.json("explain", log([3] * 6 + [16.7] * 500))["stretches"] == []


def test_alternating_frames_are_one_finding_and_a_step_is_none(framewhy, log):
    answer = framewhy.json("explain", log([10, 22] * 50 + [80] + [10, 22] * 50))
    assert answer["findings"][0]["tag"] == "oscillation"
    assert [row["frame"] for row in answer["stutters"]] == [101]
    step = framewhy.json("explain", log([10] * 30 + [22] * 30))
    assert "oscillation" not in [finding["tag"] for finding in step["findings"]]


def test_lists_are_capped_and_say_what_they_left_out(framewhy, log):
    path = log(([10] * 20 + [30]) * 50)
    answer = framewhy.json("explain", path)
    assert (len(answer["stutters"]), answer["omitted"]["stutters"]) == (20, 30)
    assert len(framewhy.json("frames", path, "--stutters", "--top", 0)["frames"]) == 50


def test_from_and_to_keep_the_frames_numbers(framewhy, log):
    rows = framewhy.json("frames", log([100] * 30), "--from", 0.95, "--to", 1.25)["frames"]
    assert [row["frame"] for row in rows] == [11, 12, 13]


def test_a_frame_has_a_cause_only_if_it_is_long(framewhy, log):
    path = log([10] * 20 + [30] + [10] * 20)
    slow, usual = framewhy.json("frame", path, 21), framewhy.json("frame", path, 5)
    assert (slow["ms"], slow["expected_ms"], slow["cause"]["kind"]) == (30, 10, "unexplained")
    assert (usual["cause"], usual["gpu_ms"], usual["stutter"]) == (None, None, False)
    assert "1 to 41" in framewhy.run("frame", path, 42, status=2).stderr
