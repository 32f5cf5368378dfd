"""Each habit comes three times, as any one frame may lose its core to another program."""

import pytest


@pytest.fixture(scope="module")
def habits(module_framewhy, programs, display):
    plan = module_framewhy.run("run", "--quiet", "-o", "habits.fwy", "--",
                               programs / "planted_habits", env=display).stdout
    answer = module_framewhy.json("explain", "habits.fwy", "--top", 0)
    causes = {row["frame"]: row["cause"] for row in answer["stutters"]}
    by_habit = {}
    for frame, habit in map(str.split, plan.splitlines()):
        by_habit.setdefault(habit, []).append(causes.get(int(frame)))
    return answer, by_habit


def test_a_loop_that_watches_the_clock_is_named_and_not_its_clock(habits):
    answer, by_habit = habits
    assert any("in burn (called from find_paths)" in cause["evidence"]
               for cause in by_habit["burn"] if cause), by_habit["burn"]
    assert "now_ms" not in [row["cause"]["function"] for row in answer["stutters"]]


@pytest.mark.parametrize("habit", ["spin", "yield"])
def test_a_wait_on_the_core_is_traced_to_the_worker(habits, habit):
    answer, by_habit = habits
    assert any(cause["kind"] == "cpu" and "find_paths" in cause["stack"] and cause["via"]
               and cause["evidence"].startswith("The unnamed thread")
               for cause in by_habit[habit] if cause), by_habit[habit]
