"""The Windows build's triage under Wine, with a stand-in nvml.dll and a real Windows process."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import BUILD, ROOT
from triage_kit import Processes, alarms, nvml_readings

COMPILER = "x86_64-w64-mingw32-gcc"


@pytest.fixture(scope="module")
def wine(tmp_path_factory):
    """Options for subprocess: a folder that holds the program, and a Wine of its own."""
    if not (shutil.which("wine") and (BUILD / "windows/bin/framewhy.exe").exists()):
        pytest.skip("needs Wine and `make windows`")
    folder = shutil.copytree(BUILD / "windows/bin", tmp_path_factory.mktemp("wine") / "prüfung")
    sources = ROOT / "tests/programs/triage"
    subprocess.run([COMPILER, "-shared", sources / "nvml.c", "-o", folder / "nvml.dll"], check=True)
    subprocess.run([COMPILER, sources / "workload.c", "-o", folder / "game.exe"], check=True)
    env = {**os.environ, "WINEPREFIX": str(folder.parent / "prefix"), "WINEDEBUG": "-all",
           "WINEDLLOVERRIDES": "mscoree,mshtml=", "LC_ALL": "C.UTF-8", "STAND_IN_NVML": "nvml.txt"}
    (folder.parent / "prefix").mkdir()
    subprocess.run(["wineserver", "-p"], env=env, check=True)
    subprocess.run(["wine", "wineboot"], env=env, check=True, stdout=subprocess.DEVNULL,
                   stderr=subprocess.DEVNULL)
    yield {"cwd": folder, "env": env}
    subprocess.run(["wineserver", "-k"], env=env)


def triage(wine, *args):
    return json.loads(subprocess.run(["wine", "framewhy.exe", "triage", "--json", *map(str, args)],
                                     stdout=subprocess.PIPE, check=True, timeout=60, **wine).stdout)


def test_saved_output_gives_the_same_answer_as_on_linux(wine, framewhy, fixtures):
    for file in sorted((fixtures / "triage").iterdir()):
        copy = shutil.copy(file, wine["cwd"] / f"größe-{file.name}")
        assert triage(wine, copy.name) == framewhy.json("triage", copy)


def test_a_sleeping_gpu_client_is_found_through_nvml(wine):
    with Processes() as processes:
        game = processes.start("wine", "game.exe", "-", 3, **wine)
        (wine["cwd"] / "nvml.txt").write_text(nvml_readings(
            {"reasons": 0x40, "clock": 700, "graphics": f"{game.announced}:-1:90"}))
        answer = triage(wine, "--seconds", 1)
    process = answer["process"]
    assert (process["pid"], process["name"], process["threads"]) == (game.announced, "game.exe", 4)
    assert process["cpu_pct"] < 5 and answer["system"]["ram_total_mib"] > 0
    assert (answer["bottleneck"]["kind"], alarms(answer)) == ("throttled", {"gpu-throttled"})


def test_a_spinning_thread_is_named(wine):
    (wine["cwd"] / "nvml.txt").write_text(nvml_readings({"sm": 20}))
    with Processes() as processes:
        game = processes.start("wine", "game.exe", "physics", 8, **wine)
        answer = triage(wine, "--process", "game", "--seconds", 2)
    hottest = answer["process"]["hottest_thread"]
    assert hottest["name"] == "physics" and hottest["cpu_pct"] > 10
    # Windows does not say how long a thread waited for a core, so a busy machine hides it.
    assert answer["bottleneck"]["kind"] == ("cpu" if hottest["cpu_pct"] > 80 else "idle")
    assert answer["next"].startswith(f"PresentMon --process_id {game.announced} ")
