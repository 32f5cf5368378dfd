"""What must hold for every version of Python. A subclass gives the `python` fixture."""

import json
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from noise import needs_the_cores
from recorded_programs import exported, frame_numbers, record

SCRIPTS = Path(__file__).parent / "programs" / "python"
STEPS = 30
ISAAC_LAB = "class ManagerBasedRLEnv:\n    def step(self):\n        return super().step()\n"


def stacks(framewhy, query="select thread, stack from samples"):
    """For each row of out.fwy, its thread's name and then its frames, innermost first."""
    with exported(framewhy) as database:
        names = dict(database.execute("select thread, name from threads"))
        frames = {row[0]: row[1:] for row in database.execute(
            "select stack, caller, function, file, line, is_own_code from stacks")}
        rows = database.execute(query).fetchall()

    def unwound(stack):
        while stack:
            stack, function, file, line, own = frames[stack]
            yield function, Path(file or "").name, line, own
    return [[names[thread], *unwound(stack)] for thread, stack in rows]


def stacks_at(framewhy, call):
    return stacks(framewhy, f"select thread, stack from events where name = '{call}' "
                            "order by start_s")


def own_functions(stack):
    return [function for function, _, _, own in stack[1:] if own]


def stops(framewhy, python, *case, **options):
    """Those of places.py, as recorded and by Python's own word, from the caller of `stop` on."""
    done = record(framewhy, python, SCRIPTS / "places.py", *case, **options)
    recorded = [[thread, *([*frame[:3]] for frame in frames if frame[1].endswith(".py"))]
                for thread, *frames in stacks_at(framewhy, "thrd_sleep")]
    return ([[thread, *frames] for thread, _, *frames in recorded],
            [json.loads(line) for line in done.stdout.splitlines()])


def stress(framewhy, programs, python, seconds):
    """Returns how many samples were taken."""
    plain = subprocess.run([python, SCRIPTS / "stress.py", "0.01"], capture_output=True, text=True,
                           check=True)
    preload = f'LD_PRELOAD="$LD_PRELOAD:{programs}/libsample_faster.so" exec "$@"'
    done = record(framewhy, "sh", "-c", preload, "sh", python, SCRIPTS / "stress.py", seconds,
                  timeout=seconds + 120)
    assert done.stdout == plain.stdout
    samples = stacks(framewhy)
    made = {frame[:3] for sample in samples for frame in sample[1:]
            if re.match(r"made\d", frame[0] or "")}
    assert made
    for function, file, line in made:
        number = int(function.removeprefix("made"))
        assert file == f"{number}.py" and line in (1, number + 2)
    return len(samples)


def game(folder, programs):
    """The arguments for a copy of game.py in that folder, so that its capture names no checkout."""
    shutil.copytree(SCRIPTS, folder / "programs" / "python", dirs_exist_ok=True)
    shutil.copy(programs / "libpython_native.so", folder)
    return "programs/python/game.py", "./libpython_native.so"


def judge_game(printed, answer):
    """Returns the share of planted stutters that is right, and those that are wrong."""
    causes = {stutter["frame"]: stutter["cause"] for stutter in answer["stutters"]}
    truths = [json.loads(line) for line in printed.splitlines()]
    right, wrong = 0, []
    for truth in truths:
        cause = causes.get(truth["frame"], {"kind": "unexplained"})
        if cause["kind"] == "unexplained":
            continue
        line = cause["location"] and Path(cause["location"]).name
        said = [(cause[key], [truth[key]]) for key in truth.keys() & cause.keys()]
        said.append((line, truth["lines"]))
        right += all(value in accepted for value, accepted in said)
        if any(value not in (None, *accepted) for value, accepted in said):
            wrong.append((truth, cause))
    return right / len(truths), wrong


class PythonCases:
    @pytest.mark.parametrize("case", [("generated", 1), ("reused",)], ids=lambda case: case[0])
    def test_each_call_has_the_stack_that_python_gives_it(self, framewhy, python, case):
        recorded, said = stops(framewhy, python, *case)
        assert recorded in (said, said[1:]) and len(said) > 30

    def test_threads_have_pythons_names(self, framewhy, python):
        recorded, said = stops(framewhy, python, "threads")
        assert len({stop[0] for stop in said}) == 4
        assert {stop[0] for stop in recorded} == {stop[0] for stop in said}

    def test_native_frames_lie_between_pythons(self, framewhy, programs, python):
        stops(framewhy, python, "through_native", programs / "libpython_native.so")
        assert ["stop", "through_native.<locals>.<lambda>", "each_tile", "through_native", "main",
                "<module>"] in map(own_functions, stacks_at(framewhy, "thrd_sleep"))

    def test_a_deep_stack_keeps_its_inner_end(self, framewhy, python):
        recorded, said = stops(framewhy, python, "deep")
        assert recorded[-2][:150] == said[-2][:150]

    def test_a_killed_program_keeps_its_names(self, framewhy, python):
        recorded, said = stops(framewhy, python, "killed", status=-signal.SIGKILL)
        assert recorded[-1] == said[-1]

    def test_samples_of_half_built_frames_do_no_harm(self, framewhy, programs, python):
        assert stress(framewhy, programs, python, 1) > 0

    @pytest.mark.parametrize("name, case, calls", [
        ("step", "plain", STEPS), ("Physics.step", "plain", 3 * STEPS),
        ("python.steps.Env.step", "failing", STEPS), ("Env.step", "recursive", STEPS),
        ("Env.step", "threaded", 3 * STEPS), ("advance", "awaited", STEPS),
        (None, "imported", STEPS)])
    def test_each_call_of_a_function_ends_a_frame(self, framewhy, python, name, case, calls):
        (framewhy.cwd / "isaaclab").mkdir()
        (framewhy.cwd / "isaaclab" / "envs.py").write_text(ISAAC_LAB)
        job, env = [python, SCRIPTS / "steps.py", case], {"PYTHONPATH": str(framewhy.cwd)}
        plain = subprocess.run(job, env=env, capture_output=True, text=True, check=True)
        done = framewhy.run("run", "--quiet", "-o", "out.fwy", *["--frame-on", name] * bool(name),
                            "--", *job, env=env)
        assert (done.stdout, done.stderr) == (plain.stdout, "")
        assert frame_numbers(framewhy) == list(range(1, calls))

    def check_host(self, framewhy, *command, **options):
        # A recorder that falls behind cannot step through a library that has been unloaded since.
        with needs_the_cores():
            record(framewhy, *command, **options)
            rests = stacks_at(framewhy, "clock_nanosleep") + stacks_at(framewhy, "select")
            assert len(rests) >= 22, "both rounds have them"
            found = {tuple(own_functions(rest)[:4]) for rest in rests}
            assert found == {("Scene.rest", "tick", "<module>", "play_frame")}, found
        thinking = [own_functions(sample) for sample in stacks(framewhy)]
        assert {own[0] for own in thinking if "Scene.think" in own} - {"Scene.think"} == {
            "Scene.think.<locals>.<genexpr>"}
