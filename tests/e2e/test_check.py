"""check: budgets, baselines, and the cause of each failure."""

import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

import frame_logs
from comparisons import HOSTILE, log, logs, steady, with_stutters
from traces import chrome_builder as chrome


def hitching_trace(framewhy, name="Physics"):
    """200 frames of 10 ms, but for four in which that zone takes 30 ms more."""
    return chrome.write(framewhy.cwd / "hitches.json", chrome.loop(
        lambda frame: [(name, 34 if frame % 50 == 25 else 4), ("Draw", 6)], 200)).name


@pytest.mark.parametrize("flag, value, too_strict", [
    ("max-p99-ms", 40, 39.999), ("min-fps", 1000 / 10.6, 94.4), ("max-stutters", 4, 3),
    ("max-frame-ms", 40, 39.9), ("min-low-1pct-fps", 25, 25.1)])
def test_a_budget_holds_up_to_its_limit_and_then_names_the_cause(framewhy, flag, value, too_strict):
    trace = hitching_trace(framewhy)
    assert framewhy.json("check", trace, f"--{flag}", value)["passed"]
    answer = framewhy.json("check", trace, f"--{flag}", too_strict, status=1)
    budget, = answer["budgets"]
    assert not answer["passed"] and not budget["passed"]
    assert (budget["name"], budget["limit"]) == (flag, too_strict)
    assert budget["value"] == pytest.approx(value)
    assert budget["cause"]["name"] == "Physics"
    assert "Physics" in framewhy.run("check", trace, f"--{flag}", too_strict, status=1).stdout


def test_where_ordinary_frames_are_too_slow_the_cause_is_the_bound(framewhy):
    slow = log(framewhy, with_stutters(frame_logs.drifting(600, 30), 300, 60))
    answer = framewhy.json("check", slow, "--min-fps", 60, "--max-p99-ms", 20, "--max-gpu-ms", 16,
                           "--max-stutters", 2, status=1)
    assert [budget["passed"] for budget in answer["budgets"]] == [False, False, False, True]
    for budget in answer["budgets"][:3]:
        assert budget["cause"] is None and budget["reason"].startswith("GPU-bound.")


def test_every_one_of_several_runs_must_keep_a_limit(framewhy):
    files = logs(framewhy, 10, 20, 11)
    budget, = framewhy.json("check", *files, "--min-fps", 60, status=1)["budgets"]
    assert budget["file"] == files[1] and budget["value"] == pytest.approx(50, abs=0.5)


@pytest.mark.parametrize("after_ms, flags, status", [
    (10, (), 0), (8, (), 0), (11, (), 1), (11, ("--tolerance", 10), 0),
    (12, ("--tolerance", 10), 1)])
def test_a_baseline_fails_only_on_a_slowdown_beyond_the_noise(framewhy, after_ms, flags, status):
    before, after = logs(framewhy, 10, after_ms)
    answer = framewhy.json("check", after, "--baseline", before, *flags, status=status)
    budget, = answer["budgets"]
    assert budget["passed"] == (budget["value"] <= budget["limit"]) == (status == 0)
    assert answer["diff"]["frame_time"] == framewhy.json("diff", before, after)["frame_time"]


def test_an_inconclusive_pass_says_what_it_does_not_rule_out(framewhy):
    before, after = logs(framewhy, 10, 10.3)
    assert "too noisy to rule out" in framewhy.run("check", after, "--baseline", before).stderr


def test_several_baselines_may_be_listed_or_repeated(framewhy):
    before, after = logs(framewhy, 10, 10.03, 9.97), logs(framewhy, 10.3, 10.33, 10.27)
    listed = framewhy.json("check", *after, "--baseline", *before, status=1)
    repeated = framewhy.json("check", *after, *(f"--baseline={name}" for name in before), status=1)
    assert listed == repeated
    assert [run["file"] for run in listed["diff"]["before"]] == before
    framewhy.run("check", "--baseline", before[0], after[0])
    assert "cannot tell" in framewhy.run("check", "--baseline", *before, after[0], status=2).stderr


def test_a_broken_baseline_names_what_grew(framewhy):
    before, after = (chrome.write(framewhy.cwd / f"{ms}.json",
                                  chrome.loop(lambda _: [("Physics", ms), ("Draw", 6)], 200))
                     for ms in (4, 7))
    assert "The zone Physics went from 4.00 to 7.00 ms a frame." in framewhy.run(
        "check", after, "--baseline", before, status=1).stdout


def test_more_stutters_than_the_baseline_warn_and_under_strict_fail(framewhy):
    smooth = steady(10, count=3000)
    files = log(framewhy, with_stutters(smooth, 150, 20)), "--baseline", log(framewhy, smooth)
    assert "more stutters" in framewhy.run("check", *files).stderr
    budgets = framewhy.json("check", *files, "--strict", status=1)["budgets"]
    assert [budget["name"] for budget in budgets if not budget["passed"]] == ["baseline-stutters"]


def test_a_budget_that_cannot_be_measured_is_an_error_not_a_pass(framewhy):
    sampled = log(framewhy, steady(10, count=60), frame_logs.afterburner)
    no_gpu = log(framewhy, steady(10), frame_logs.fraps)
    no_frames = chrome.write(framewhy.cwd / "load.json", [chrome.zone("Load", 0, 100)])
    for words, message in [
            ((sampled, "--min-fps", 1, "--max-stutters", 9), "max-stutters: its rows are samples"),
            ((sampled, "--max-p99-ms", 99), "max-p99-ms: its rows are samples"),
            ((no_gpu, "--baseline", sampled, "--strict"), "baseline-p99: its rows are samples"),
            ((no_gpu, "--max-gpu-ms", 99), "no GPU times"),
            ((no_frames, "--max-stutters", 9), "no frames"),
            ((no_frames, "--baseline", no_frames), "no frames"),
            ((no_gpu, "--baseline", "absent.csv"), "absent.csv"),
            ((no_gpu,), "no budget"),
            ((no_gpu, "--min-fps", 1, "--tolerance", 5), "needs --baseline")]:
        done = framewhy.run("check", *words, "--junit", "out.xml", status=2)
        assert message in done.stderr and not done.stdout
        assert not (framewhy.cwd / "out.xml").exists()
    framewhy.run("check", sampled, "--min-fps", 90)


def test_junit_has_a_test_for_each_budget_and_keeps_names_as_text(framewhy):
    trace = hitching_trace(framewhy, HOSTILE)
    done = framewhy.run("check", trace, "--min-fps", 60, "--max-stutters", 0, "--junit", "out.xml",
                        status=1)
    assert "\x1b" not in done.stdout
    suite, = ElementTree.parse(framewhy.cwd / "out.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    kept, broken = suite.findall("testcase")
    assert (kept.get("name"), kept.find("failure")) == ("min-fps", None)
    assert "<script>alert(1)</script>" in broken.find("failure").text


def test_junit_never_replaces_an_input(framewhy):
    before, after = logs(framewhy, 10, 10)
    for name in (before, after):
        framewhy.run("check", after, "--baseline", before, "--junit", name, status=2)
        assert (framewhy.cwd / name).read_text().startswith("Application")


def test_the_documented_ci_script_records_headless_and_gates(framewhy, programs, tmp_path):
    page = (Path(__file__).resolve().parents[2] / "docs" / "compare.md").read_text()
    script = re.search(r"```sh\n(#!/bin/sh\n# frame-gate.sh.*?)```", page, re.DOTALL)[1]
    for name, percent in (("old", 0), ("new", 1000)):
        (tmp_path / name).write_text(f"#!/bin/sh\nexec {programs / 'slowed_gl'} {percent} 8\n")
        (tmp_path / name).chmod(0o755)
    done = subprocess.run(
        ["xvfb-run", "-a", "-s", "-noreset", "sh", "-c", script, "frame-gate.sh", "./old", "./new"],
        cwd=tmp_path,
        env={"PATH": f"{framewhy.path.parent}:/usr/bin:/bin", "LP_NUM_THREADS": "1"},
        capture_output=True, text=True, timeout=120)
    assert done.returncode == 1, done.stderr
    assert "added_work" in done.stdout and "added_work" in (tmp_path / "diff.md").read_text()
    assert ElementTree.parse(tmp_path / "frames.xml").find(".//*[@name='baseline']/failure").text
