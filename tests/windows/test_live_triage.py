"""The Windows build's triage under Wine, with a stand-in nvml.dll and a real Windows process."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ROOT, WINDOWS
from triage_kit import Processes, alarms, nvml_readings

COMPILER = "x86_64-w64-mingw32-gcc"


@pytest.fixture(scope="module")
def machine(wine, tmp_path_factory):
    """Options for subprocess, in a folder that holds the program, a game and the library."""
    folder = shutil.copytree(WINDOWS / "bin", tmp_path_factory.mktemp("wine") / "prüfung")
    sources = ROOT / "tests/programs/triage"
    subprocess.run([COMPILER, "-shared", sources / "nvml.c", "-o", folder / "nvml.dll"], check=True)
    subprocess.run([COMPILER, sources / "workload.c", "-o", folder / "game.exe"], check=True)
    return {"cwd": folder, "env": {**os.environ, **wine, "STAND_IN_NVML": "nvml.txt"}}


def triage(machine, *args):
    return json.loads(subprocess.run(["wine", "framewhy.exe", "triage", "--json", *map(str, args)],
                                     stdout=subprocess.PIPE, check=True, timeout=60,
                                     **machine).stdout)


def test_a_sleeping_gpu_client_is_found_through_nvml(machine):
    with Processes() as processes:
        game = processes.start("wine", "game.exe", "-", 3, **machine)
        (machine["cwd"] / "nvml.txt").write_text(nvml_readings(
            {"reasons": 0x40, "clock": 700, "graphics": f"{game.announced}:-1:90"}))
        answer = triage(machine, "--seconds", 1)
    process = answer["process"]
    assert (process["pid"], process["name"], process["threads"]) == (game.announced, "game.exe", 4)
    assert process["cpu_pct"] < 5 and answer["system"]["ram_total_mib"] > 0
    assert (answer["bottleneck"]["kind"], alarms(answer)) == ("throttled", {"gpu-throttled"})


def test_a_spinning_thread_is_named(machine):
    (machine["cwd"] / "nvml.txt").write_text(nvml_readings({"sm": 20}))
    with Processes() as processes:
        game = processes.start("wine", "game.exe", "physics", 8, **machine)
        answer = triage(machine, "--process", "game", "--seconds", 2)
    hottest = answer["process"]["hottest_thread"]
    assert hottest["name"] == "physics" and hottest["cpu_pct"] > 10
    # Windows does not say how long a thread waited for a core, so a busy machine hides it.
    assert answer["bottleneck"]["kind"] == ("cpu" if hottest["cpu_pct"] > 80 else "idle")
    assert answer["next"].startswith(f"PresentMon --process_id {game.announced} ")
