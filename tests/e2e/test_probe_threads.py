"""What threads did between graphics calls: waits, wakers, samples and stacks."""

import shutil
import subprocess

import pytest

from conftest import ROOT
from recorded_programs import FRAMES_BY_SLEEP, exported, printed, record

WAITS = ["pthread_mutex_lock", "mtx_lock", "pthread_rwlock_wrlock", "pthread_cond_wait", "sem_wait",
         "pthread_barrier_wait", "futex", "pthread_join"]
SOURCE = ROOT / "tests" / "programs" / "recording" / "waits.c"


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


@pytest.fixture(params=["recording_waits", "recording_waits_debug", "recording_waits_32"])
def program(request, programs):
    if not (programs / request.param).exists():
        pytest.skip("multilib is not installed")
    return programs / request.param


def hottest(framewhy, frame):
    return framewhy.json("hot", "out.fwy", "--frame", frame)["functions"][0]


def test_a_wake_outlasts_those_of_other_objects(framewhy, programs):
    record(framewhy, programs / "recording_waits", "many_wakes")
    wait, = framewhy.json("events", "out.fwy", "--name", "^futex$")["events"]
    assert wait["waited_for"] == "Holder"


def test_every_kind_of_wait_is_followed_to_the_thread_that_held_it_up(framewhy, program):
    frames = printed(record(framewhy, program, "waits"))
    with exported(framewhy) as database:
        for wait in WAITS:
            assert database.execute(
                "SELECT threads.name FROM events JOIN threads ON threads.thread = waited_for_thread"
                " WHERE events.name = ? AND frame = ? AND ms >= 120",
                (wait, frames[wait])).fetchall() == [("Holder",)], wait
    sleeps = [event for event in framewhy.json("events", "out.fwy", "--name", "^usleep$", "--top",
                                               0)["events"] if event["thread"] == "Holder"]
    assert len(sleeps) == len(WAITS) + 1
    assert {(event["function"], event["location"].rpartition("/")[2]) for event in sleeps} == {
        ("hold_up", f"waits.c:{line_of('usleep(SLOW_MS')}")}


def test_a_function_that_ends_in_a_jump_to_the_call_is_still_named(framewhy, programs):
    record(framewhy, programs / "recording_waits", "tail_call")
    [event] = framewhy.json("events", "out.fwy", "--name", "^poll$")["events"]
    assert (event["kind"], event["function"]) == ("sleep", "doze")
    assert event["location"].endswith(f"waits.c:{line_of('The tail call')}")


def test_samples_name_the_function_with_perf_events_denied(framewhy, programs, program):
    frames = printed(subprocess.run(
        [programs / "without_perf_events", framewhy.path, "run", "--quiet", "-o", "out.fwy",
         *FRAMES_BY_SLEEP, program, "work"], cwd=framewhy.cwd, capture_output=True, text=True,
        check=True, timeout=60))
    found = {name: row for name, frame in frames.items() if name != "frames"
             for row in framewhy.json("hot", "out.fwy", "--frame", frame, "--top", 0)["functions"]
             if row["function"] == name}
    assert set(found) == {"inlined_work", "watch_the_clock", "fiber_work", "masked_work"}
    assert found["inlined_work"]["location"].endswith(f"waits.c:{line_of('The inlined line')}")
    # A sample weighs the CPU time since the last, and 60 ms lie between the first and third work.
    with exported(framewhy) as database:
        [[weight_ms]] = database.execute("SELECT sum(ms) FROM samples WHERE running")
    assert weight_ms >= 60


def test_a_plugin_that_is_rebuilt_and_reloaded_has_each_builds_own_names(framewhy, programs):
    shutil.copy(programs / "librecording_plugin.so", framewhy.cwd / "first")
    shutil.copy(programs / "librecording_plugin_rebuilt.so", framewhy.cwd / "second")
    frames = printed(record(framewhy, programs / "recording_waits", "reload", "."))
    for build, number in ("first", "float"), ("second", "double"):
        function = hottest(framewhy, frames[build])
        assert function["function"] == f"physics::Solver<{number}>::operator()"
        assert "plugin.cpp:" in function["location"]


@pytest.mark.parametrize("strip, function, has_line", [
    ("objcopy --strip-debug game", "outer_work", False),
    ("objcopy --only-keep-debug game game.debug && "
     "objcopy --strip-all --add-gnu-debuglink=game.debug game", "inlined_work", True),
    ("objcopy --remove-section .debug_aranges --compress-debug-sections game",
     "inlined_work", True),
])
def test_names_come_from_whatever_the_build_kept(framewhy, programs, strip, function, has_line):
    shutil.copy(programs / "recording_waits", framewhy.cwd / "game")
    subprocess.run(strip, shell=True, cwd=framewhy.cwd, check=True)
    found = hottest(framewhy, printed(record(framewhy, "./game", "work"))["inlined_work"])
    assert found["function"] == function
    assert ("waits.c:" in (found["location"] or "")) == has_line
