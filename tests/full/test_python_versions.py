"""conda-forge's Python of each version, py-spy as an oracle, and CPython's own tests."""

import functools
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from conftest import BUILD, ROOT
from noise import needs_the_cores
from python_cases import SCRIPTS, PythonCases, game, judge_game, stacks, stacks_at, stress
from recorded_programs import frame_numbers, record

SYSTEM_PYTHON = "/usr/bin/python3"
# An hour of samples, at the 250 a second that most kernels give, is 900,000.
STRESS_S = int(os.environ.get("PYTHON_STRESS_SECONDS", 4))


@functools.cache
def installed(package):
    folder = BUILD / "conda" / package
    subprocess.run([ROOT / "scripts" / "conda-environment", folder, package], check=True)
    return folder


def spied_lines(path):
    """The samples at each innermost place inside a step, from py-spy's folded stacks."""
    counts = Counter()
    steps = "\n".join(line for line in path.read_text().splitlines() if ";step (" in line)
    for function, line, count in re.findall(r";(\S+) \(busy\.py:(\d+)\) (\d+)$", steps, re.M):
        counts[function, int(line)] += int(count)
    return counts


class TestCondaPython(PythonCases):
    @pytest.fixture(params=["3.10", "3.11", "3.12", "3.13", "3.14"])
    def python(self, request):
        return installed(f"python={request.param}") / "bin" / "python"

    def test_a_library_that_is_loaded_late_is_read(self, framewhy, programs, python):
        home = python.parents[1]
        self.check_host(framewhy, programs / "python_host_late", SCRIPTS / "embedded.py",
                        *home.glob("lib/libpython3.*.so.1.0"), env={"PYTHONHOME": str(home)})

    def test_a_long_stress_does_no_harm(self, framewhy, programs, python):
        print(stress(framewhy, programs, python, STRESS_S), "samples")

    def test_samples_fall_on_the_lines_that_py_spy_finds(self, framewhy, python):
        job = [python, SCRIPTS / "busy.py", "scripts", "600"]
        framewhy.run("run", "--quiet", "-o", "out.fwy", "--frame-on", "step", "--", *job)
        innermost = (next((frame for frame in stack[1:] if frame[1] == "busy.py"), None)
                     for stack in stacks(framewhy))
        ours = Counter((frame[0].rpartition(".")[2], frame[2]) for frame in innermost if frame)
        # It fails if the program has ended by the time that it looks for its status.
        subprocess.run([installed("py-spy") / "bin" / "py-spy", "record", "--format", "raw",
                        "--rate", "500", "-o", "spy.txt", "--", *job],
                       cwd=framewhy.cwd, capture_output=True)
        theirs = spied_lines(framewhy.cwd / "spy.txt")
        shared = sum(min(count / ours.total(), theirs[place] / theirs.total())
                     for place, count in ours.items())
        print(f"{shared:.2f} in common")
        assert shared > 0.7, f"{ours} against {theirs}"

    def test_planted_stutters_are_found(self, framewhy, programs, display, python):
        with needs_the_cores():
            done = framewhy.run("run", "--quiet", "-o", "out.fwy", "--", python,
                                *game(framewhy.cwd, programs), 2, 3, env=display)
            share, wrong = judge_game(done.stdout, framewhy.json("explain", "out.fwy", "--top", 0))
            print(f"{share:.2f} right")
            assert wrong == [] and share >= 0.95


@pytest.mark.parametrize("package", ["python=3.9", "python-freethreading=3.14"])
def test_an_unknown_build_gives_native_stacks_and_says_so(framewhy, package):
    record(framewhy, installed(package) / "bin" / "python", SCRIPTS / "places.py", "threads")
    found = stacks_at(framewhy, "thrd_sleep")
    assert all(any(frame[0] == "_PyEval_EvalFrameDefault" for frame in stack[1:])
               for stack in found)
    assert found and not any(frame[1].endswith(".py") for stack in found for frame in stack[1:])
    missing = framewhy.json("explain", "out.fwy")["missing"]
    assert sum("CPython from 3.10 to 3.14" in line for line in missing) == 1


def test_a_numpy_loop_has_a_frame_for_each_step(framewhy):
    framewhy.run("run", "--quiet", "-o", "out.fwy", "--frame-on", "Arrays.step", "--",
                 SYSTEM_PYTHON,
                 SCRIPTS / "busy.py", "arrays", 1000)
    assert len(frame_numbers(framewhy)) == 1019
    [hottest] = framewhy.json("hot", "out.fwy", "--top", 1)["functions"]
    assert hottest["function"] == "Arrays.integrate"
    assert Path(hottest["location"]).name.startswith("busy.py:")


def test_cpythons_own_tests_pass_as_they_do_unrecorded(framewhy):
    modules = "gc code frame generators coroutines sys_settrace sys_setprofile traceback weakref"
    command = [SYSTEM_PYTHON, "-m", "unittest", *(f"test.test_{name}" for name in modules.split())]
    plain = subprocess.run(command, cwd=framewhy.cwd, capture_output=True, text=True)
    recorded = framewhy.run("run", "--quiet", "-o", "out.fwy", "--frame-on", "setUp", "--",
                            *command,
                            status=plain.returncode)
    outcome = re.compile(r"^(?:FAIL: .*|ERROR: .*|Ran \d\d\d+ tests)", re.MULTILINE)
    assert outcome.findall(recorded.stderr) == outcome.findall(plain.stderr) != []
    assert frame_numbers(framewhy)
