"""Bad usage of the subcommands that drive Nsight, and what only Linux does."""

import json
import shlex
import signal
import subprocess

import pytest
from e2e.test_nsight_driving import AFTER_FRAMES, TRACE, capture, lab  # noqa: F401
from nsight_lab import wait_for

FRAME = "capture", "--out", "out/f", "--exe", "game"


@pytest.mark.parametrize("args, words", [
    ([*TRACE, "--exe", "game"], "exactly one of --start-after-frames"),
    ([*AFTER_FRAMES, "--start-after-hotkey"], "exactly one"),
    ([*AFTER_FRAMES, "--limit-to-frames", 1, "--stop-with-ngfx-sdk"], "at most one"),
    ([*AFTER_FRAMES, "--metric-set", "x", "--metric-set-id", 0], "at most one"),
    ([*AFTER_FRAMES, "--architecture", "Hopper"], '"Blackwell GB20x"'),
    ([*AFTER_FRAMES, "--attach-pid", 5], "only one"),
    ([*AFTER_FRAMES, "--limit-to-frames", 0], "1 or more"),
    (["attach", "--activity", "x", "--pid", 0], "no process"),
    ([*AFTER_FRAMES, "--env", "NAME"], "NAME=VALUE"),
    ([*AFTER_FRAMES, "--env", "A=1;B=2"], "semicolon"),
    ([*TRACE, "--start-after-ms", 0], "--exe, --attach-pid or --project"),
    ([*FRAME, "--frame", 1], "2 or more"),
    ([*FRAME, "--hotkey", "--no-compression", "--compression-level-high"], "at most one"),
    (["capture", "--out", "out/f", "--attach-pid", 5, "--countdown", 9], "needs --exe"),
    (["cpp-capture", "--out", "out/f", "--exe", "game"], "--wait-frames"),
    (["kill"], "--pid and --all"),
    (["trigger-hotkey", "--pid", 1, "--key", "F13"], "F1 to F12"),
    (["export-metadata", "absent.ngfx-capture"], "no such file"),
    (["export-metadata", "t.ngfx-gputrace"], "is a GPU Trace"),
    (["export-metadata", "frame.ngfx-capture", "--out", "frame.ngfx-capture"], "is the input"),
    (["export-functions", "frame.ngfx-capture", "--slice", "5"], "START:END"),
    (["export-functions", "frame.ngfx-capture", "--filter", "("], "regular expression"),
    (["replay-perf", "frame.ngfx-capture", "--loops", 0], "1 or more"),
])
def test_bad_usage_is_named_and_runs_nothing(lab, capture, args, words):  # noqa: F811
    (lab.folder / "t.ngfx-gputrace").touch()
    assert words in lab.run(*args, status=2).stderr
    assert not lab.calls() and not (lab.folder / "out").exists()


def test_the_newest_install_with_ngfx_capture_is_found(lab):  # noqa: F811
    root = lab.folder / "nvidia/nsight-graphics-for-linux"
    host = "host/linux-desktop-nomad-x64"
    for version in "2999.9.0", "2999.10.0", "3000.1.0":
        lab.install_at(root / f"nsight-graphics-for-linux-{version}" / host)
    (root / "nsight-graphics-for-linux-3000.1.0" / host / "ngfx-capture").unlink()
    lab.env.update(HOME=str(lab.folder), NSIGHT_GRAPHICS_DIR="")
    assert lab.run("locate").stdout == f"{root}/nsight-graphics-for-linux-2999.10.0/{host}\n"


def test_a_dry_runs_line_runs_in_a_shell_as_the_command_would(lab):  # noqa: F811
    arguments = """it's "a b" $(touch oops) `id` *"""
    line = lab.run("launch", "--activity", "x", "--exe", "my game", "--args", arguments,
                   "--dry-run").stdout
    lab.run("launch", "--activity", "x", "--exe", "my game", "--args", arguments)
    subprocess.run(line, shell=True, cwd=lab.folder, env=lab.env, check=True)

    ours, pasted = lab.calls()
    assert ours["args"] == pasted["args"] == shlex.split(line)[1:] and arguments in ours["args"]
    assert ours["XDG_DATA_DIRS"] == "/usr/local/share:/usr/share"


def test_ctrl_c_ends_the_tool_and_its_game(lab):  # noqa: F811
    game = lab.game("game")
    lab.have_the_tool_start(game, until="never")
    waiting = lab.begin(*TRACE, "--exe", game, "--start-after-hotkey")
    lab.pid_of(game)
    waiting.send_signal(signal.SIGINT)
    assert waiting.wait(30) == 130 and lab.has_ended(game)


def test_kill_all_ends_only_nsights_processes(lab):  # noqa: F811
    # In a process namespace, so that a real capture on this computer is out of reach.
    apart = "unshare --user --map-root-user --pid --fork --kill-child --mount-proc".split()
    if subprocess.run([*apart, "true"], capture_output=True).returncode:
        pytest.skip("process namespaces are not allowed here")
    game, stranger = lab.game("game"), lab.game("not-ngfx")
    lab.have_the_tool_start(game, until="stop")
    steps = ('"$1" --exe "$2" & "$3" & until [ -e go ]; do sleep 0.02; done; '
             '"$4" nsight kill --all --out killed.json; wait')
    lab.start(*apart, "sh", "-c", steps, "sh", lab.install / "ngfx", game, stranger, lab.program)
    lab.pid_of(game)
    (lab.folder / "go").touch()

    wait_for((lab.folder / "killed.json").exists)

    answer = json.loads((lab.folder / "killed.json").read_text())
    assert [process["name"] for process in answer["killed"]] == ["ngfx"] and answer["count"] == 1
    assert lab.has_ended(game) and lab.is_running(stranger)
