"""`run --pid`: a process that is already running."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from recorded_programs import frame_numbers, unpacked, wait_until

PYTHON = "/usr/bin/python3"
JOB = Path(__file__).parents[1] / "programs" / "headless" / "job.py"


@contextlib.contextmanager
def running(*command, **options):
    """Once it has printed a line."""
    with subprocess.Popen(list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True, **options) as process:
        try:
            assert process.stdout.readline()
            yield process
        finally:
            process.kill()


def watch(framewhy, process, *flags):
    done = framewhy.run("run", "--quiet", "-o", "out.fwy", "--pid", process.pid, *flags,
                        status=None)
    if "cannot watch" in done.stderr:
        pytest.skip(done.stderr)
    assert done.returncode == 0, done.stderr
    answer = framewhy.json("explain", "out.fwy", "--top", 0)
    if any("hardware breakpoint" in line for line in answer["missing"]):
        pytest.skip("this machine has no hardware breakpoints")
    return answer


def test_python_functions_and_waits_are_seen_and_no_argument_is_kept(framewhy):
    with running(PYTHON, JOB, "served", "--token=hunter2secret") as process:
        answer = watch(framewhy, process, "--duration", 0.6)
        assert process.poll() is None
    assert "burn" in [row["function"] for row in answer["functions"]]
    wait = answer["waits"][0]
    assert (wait["function"], wait["thread"]) == ("solve", "MainThread")
    assert JOB.read_text().splitlines()[int(wait["location"].split(":")[-1]) - 1].endswith("rests")
    assert "hunter2secret" not in unpacked(framewhy.cwd / "out.fwy")


@pytest.mark.parametrize("api", ["gl", "vulkan"])
def test_presents_are_frames_and_a_sleep_gets_its_line(framewhy, programs, display, api):
    with running(programs / f"planted_{api}", 1, *["sleep"] * 12,
                 env={**os.environ, **display}) as process:
        wait_until(lambda: "lvp" in (maps := Path(f"/proc/{process.pid}/maps").read_text())
                   or "swrast" in maps)
        answer = watch(framewhy, process)
        assert process.wait() == 0
    numbers = frame_numbers(framewhy)
    assert len(numbers) > 100 and answer["freeze"] is None
    sleeps = {(row["cause"]["function"], row["cause"]["thread"]) for row in answer["stutters"]
              if row["cause"]["kind"] == "sleep"}
    assert sleeps == {("wait_for_controller", "Game")}


def test_a_native_function_can_end_frames(framewhy):
    with running(PYTHON, JOB, "served") as process:
        answer = watch(framewhy, process, "--duration", 0.5, "--frame-on", "clock_nanosleep")
        assert 2 <= answer["frames"]["count"] <= 25
        refusal = framewhy.run("run", "--pid", process.pid, "--frame-on", "solve", status=2).stderr
    assert 'no symbol "solve"' in refusal


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_the_process_runs_on_however_the_recorder_ends(framewhy, ending):
    ended = framewhy.cwd / "ended.fwy"
    with running(PYTHON, JOB, "served") as process:
        watch(framewhy, process, "--duration", 0.1, "--frame-on", "clock_nanosleep")
        with subprocess.Popen([framewhy.path, "run", "--quiet", "-o", "ended.fwy", "--pid",
                               str(process.pid), "--frame-on", "clock_nanosleep"],
                              cwd=framewhy.cwd) as recorder:
            wait_until(lambda: ended.exists() and ended.stat().st_size)
            recorder.send_signal(ending)
        assert recorder.returncode == (0 if ending == signal.SIGINT else -ending)
        assert watch(framewhy, process, "--duration", 0.3)["waits"]
        assert "TracerPid:\t0" in Path(f"/proc/{process.pid}/status").read_text()
    framewhy.run("explain", "ended.fwy")


@pytest.mark.skipif(os.geteuid() != 0, reason="it takes two users")
def test_a_childs_end_does_not_end_the_recording(framewhy):
    with running(PYTHON, JOB, "served") as process:
        with subprocess.Popen([framewhy.path, "run", "--quiet", "-o", "out.fwy", "--pid",
                               str(process.pid)], cwd=framewhy.cwd) as recorder:
            try:
                wait_until(lambda: recorder.poll() or (framewhy.cwd / "out.fwy").exists())
                if recorder.poll():
                    pytest.skip("this machine does not let a process be watched")
                recorder.send_signal(signal.SIGCHLD)
                with pytest.raises(subprocess.TimeoutExpired):
                    recorder.wait(1)
            finally:
                recorder.send_signal(signal.SIGINT)


def test_a_refusal_gives_the_command_that_is_needed(framewhy):
    with tempfile.TemporaryDirectory() as folder, running(PYTHON, JOB, "served") as process:
        os.chmod(folder, 0o755)
        done = subprocess.run([shutil.copy(framewhy.path, folder), "run", "--pid",
                               str(process.pid)],
                              user=65534, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 2 and "another user" in done.stderr
    assert f"sudo framewhy run --pid {process.pid}" in done.stderr


@pytest.mark.parametrize("flags, message", [
    (["--pid", 2 ** 22 + 1], "no process has the id"), (["--pid", 0], "more than 0"),
    (["--pid", 1, "--", "true"], "either"), ([], "either"),
    (["--pid", 1, "--inspect", 3], "only watches")])
def test_bad_use_is_refused(framewhy, flags, message):
    assert message in framewhy.run("run", *flags, status=2).stderr
