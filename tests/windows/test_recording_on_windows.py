"""framewhy.exe run under Wine, and the same game recorded from Linux."""

import json
import shutil
import subprocess
import zipfile

import pytest
import schemas
from conftest import ROOT, WINDOWS
from noise import Noise, needs_the_cores
from windows_games import APIS, SELF_TEST, Recorder, build, verdicts

PROGRAMS = ROOT / "tests" / "programs" / "wine"
DWARF = WINDOWS / "bin" / "framewhy_selftest.exe"
FRAMES = 60  # In conduct.c.


@pytest.fixture
def recorder(framewhy, display, wine):
    return Recorder(framewhy, {**display, **wine})


@pytest.fixture(scope="module")
def pdb(tmp_path_factory):
    return build(tmp_path_factory.mktemp("pdb") / "game.exe", SELF_TEST, pdb=True)


@pytest.fixture(scope="module")
def conduct(tmp_path_factory):
    return build(tmp_path_factory.mktemp("conduct") / "conduct.exe", [PROGRAMS / "conduct.c"],
                 "-gdwarf-4")


@pytest.fixture(scope="module")
def passes(tmp_path_factory):
    return build(tmp_path_factory.mktemp("passes") / "passes.exe",
                 (PROGRAMS / "passes").glob("*.c"))


def on_z(path):
    return "Z:" + str(path).replace("/", "\\")


def frame_count(recorder):
    return recorder.ask("explain")["frames"]["count"]


def events(recorder, pattern):
    return recorder.ask("events", "--name", pattern, "--top", 0)["events"]


@pytest.mark.parametrize("route, api, names", [
    ("on_windows", "d3d11", "pdb"), ("on_windows", "d3d12", "pdb"),
    ("on_windows", "opengl", "dwarf"), ("on_windows", "vulkan", "dwarf"),
    ("from_linux", "d3d12", "pdb"), ("from_linux", "vulkan", "pdb")])
def test_each_fault_gets_its_kind_thread_function_and_line(recorder, pdb, route, api, names):
    with needs_the_cores():
        output = getattr(recorder, route)(pdb if names == "pdb" else DWARF, api).stdout
        causes = recorder.causes()
        faults = list(verdicts(output, causes))
        assert len(faults) == 5
        for fault, truth, said in faults:
            assert said == truth, fault
        pipeline = causes[int(output.splitlines()[4].split()[0])]
        assert pipeline["via"] == "WaitForSingleObject" and "main.c" in pipeline["wait_location"]
        assert pipeline["stack"][-1] == "RtlUserThreadStart"


def test_every_kind_of_wait_leads_to_the_line_that_ended_it(recorder, tmp_path):
    game = build(tmp_path / "game.exe", [PROGRAMS / "game.c"])
    with needs_the_cores():
        planted = recorder.on_windows(game, "d3d9", 1, 1).stdout.splitlines()
        causes = recorder.causes()
        assert len(planted) == 11
        # Wine's server can hold a frame up by itself, as the game's own clock then shows.
        clear = [words for words in map(str.split, planted) if float(words[-1]) > 0.65]
        assert len(clear) >= 9
        for frame, fault, function, line, _ in clear:
            cause = causes[int(frame)]
            assert (cause["kind"], cause["function"], cause["location"]) == (
                "sleep" if fault in ("nap", "timer", "message") else "cpu", function,
                f"{PROGRAMS / 'game.c'}:{line}"), fault


@pytest.mark.parametrize("api, name, calls", [
    ("d3d11", "Direct3D 11", ["IDXGISwapChain::Present", "Sky"]),
    ("d3d12", "Direct3D 12", ["IDXGISwapChain1::Present1", "WaitForSingleObject"]),
    ("opengl", "OpenGL", ["SwapBuffers", "Sky"]),
    ("vulkan", "Vulkan", ["vkQueuePresentKHR", "vkQueueSubmit"])])
def test_each_present_is_one_frame(recorder, api, name, calls):
    recorder.on_windows(DWARF, api, 0)
    answer = recorder.ask("explain")
    assert (answer["source"]["api"], answer["frames"]["count"]) == (name, 119)
    assert [len(events(recorder, f"^{call}$")) >= 119 for call in calls] == [True, True]
    assert not any("GPU time, or" in line or "--inspect" in line for line in answer["missing"])
    timed = [frame for frame in recorder.ask("frames", "--top", 0)["frames"] if frame["gpu_ms"]]
    # A clear may take no time at all on a software driver.
    assert len(timed) > (40 if api == "d3d11" else 100)
    assert api == "d3d12" or "Sky" in json.dumps(recorder.ask("passes")["passes"])


@pytest.mark.parametrize("api, mode, heavy, light", [
    ("d3d11", "", "Scene/Fog", "Scene/Sky"), ("d3d12", "", "Scene/Fog", "Scene/Sky"),
    ("opengl", "", "Scene/Fog", "Scene/Sky"), ("d3d11", "sync", "Scene/Fog", "Scene/Sky"),
    ("d3d11", "plain", "Fog volume", "target 1"),
    ("opengl", "plain", "framebuffer 1", "default framebuffer")])
def test_gpu_time_goes_to_its_pass_and_nothing_changes(recorder, passes, api, mode, heavy, light):
    plain = recorder.wine(passes, api, mode).stdout
    noise = Noise()
    assert recorder.on_windows(passes, api, mode).stdout == plain and "0 references" in plain
    found = {row["path"]: row for row in recorder.ask("passes", "--frames", "10:")["passes"]}
    assert {heavy, light} <= set(found) <= {heavy, light, "Scene", "mipmaps and copies"}
    with needs_the_cores(noise):
        assert found[heavy]["ms_per_frame"] > 3 * found[light]["ms_per_frame"]
        # The game may be a frame ahead of the GPU.
        [cause] = [cause for frame, cause in recorder.causes().items() if frame in (70, 71)]
        assert (cause["kind"], cause["name"]) == ("gpu-work", heavy)


def test_a_pdb_of_another_build_is_not_used(recorder, pdb, tmp_path):
    other = build(tmp_path / "game.exe", [PROGRAMS / "conduct.c"], pdb=True)
    shutil.copy(pdb.with_suffix(".pdb"), other.with_suffix(".pdb"))
    recorder.on_windows(other, "killed", status=9)
    assert any("from another build" in line for line in recorder.ask("explain")["missing"])
    assert all(event["function"].startswith("game.exe+0x") for event in events(recorder, "^Sleep$"))


def test_results_errors_and_the_status_are_the_same_when_recorded(recorder, conduct):
    plain = recorder.wine(conduct, "results", status=42).stdout
    assert "error 1460" in plain
    assert recorder.on_windows(conduct, "results", status=42).stdout == plain


def test_a_launchers_child_is_followed_and_stays_suspended(recorder, conduct):
    done = recorder.on_windows(conduct, "launch", f"{on_z(DWARF)} d3d9 0")
    assert "suspended 1" in done.stdout
    assert recorder.ask("explain")["source"]["process"] == DWARF.name
    assert frame_count(recorder) == 119


def test_a_late_library_a_fiber_and_a_file_have_the_games_lines(recorder, conduct):
    recorder.on_windows(conduct, "libraries", "save.bin")
    assert "doze" in {event["function"] for event in events(recorder, "^Sleep$")}
    assert "save_game" in {event["function"] for event in events(recorder, "^WriteFile$")}


def test_a_pipe_a_look_up_and_a_child_get_their_functions(recorder, conduct):
    with needs_the_cores():
        recorder.on_windows(conduct, "system")
        said = {cause["function"]: cause for cause in recorder.causes().values()}
        assert said["answer_late"]["kind"] == "sleep"
        assert said["find_mods"]["kind"] == "io"
        assert "WaitForSingleObject" in said["run_tool"]["evidence"]


def test_a_killed_game_keeps_every_frame(recorder, conduct):
    recorder.on_windows(conduct, "killed", status=9)
    assert frame_count(recorder) == FRAMES - 1


def test_a_crash_is_noted(recorder, conduct):
    recorder.on_windows(conduct, "crash", status=5)
    assert "0xC0000005" in json.dumps(recorder.ask("explain")["warnings"])


def test_a_freeze_names_the_call_that_never_returned(recorder, conduct):
    with needs_the_cores():
        recorder.on_windows(conduct, "freeze")
        assert recorder.ask("explain")["freeze"]["cause"]["function"] == "wait_for_ever"


def test_the_game_outlives_its_recorder_and_only_a_second_is_lost(recorder, conduct):
    done = recorder.on_windows(conduct, "outlive", status=None)
    assert "alive" in done.stdout
    with needs_the_cores():
        assert "the recorder died" in done.stderr
        assert frame_count(recorder) == FRAMES - 1


def test_arguments_and_variables_are_not_stored(recorder, conduct):
    recorder.on_windows(conduct, "secret", "hunter2xq", env={"GAME_TOKEN": "tok9f3kk2"})
    assert {(event["name"], event["thread"]) for event in events(recorder, "^Load")} == {
        ("Load * *", "W *"), ("Load * *", "OpenGL")}


def test_delay_and_duration_choose_the_frames_and_terminate_ends_the_game(recorder):
    with needs_the_cores():
        done = recorder.on_windows(DWARF, "opengl", 0, 10**7, flags=[
            "--delay", 2, "--duration", 1, "--terminate", "--hitches-only"])
        assert "played for" in done.stdout
        frames = recorder.ask("frames", "--top", 0)["frames"]
        assert min(frame["frame"] for frame in frames) > 1
        assert sum(frame["ms"] for frame in frames) < 1500


def test_the_hotkey_starts_and_stops_a_capture(recorder, conduct):
    with needs_the_cores():
        recorder.on_windows(conduct, "key", "out.fwy", flags=["--hotkey", "F11"])
    frames = recorder.ask("frames", "--top", 0)["frames"]
    assert min(frame["frame"] for frame in frames) >= FRAMES <= len(frames)


@pytest.mark.parametrize("sign, name", [("EasyAntiCheat/Settings.json", "Easy Anti-Cheat"),
                                        ("Game/Binaries/Win64/Game_BE.exe", "BattlEye")])
def test_a_game_with_an_anti_cheat_is_refused(recorder, conduct, tmp_path, sign, name):
    game = tmp_path / "Game/Binaries/Win64/shooter.exe"
    game.parent.mkdir(parents=True)
    (tmp_path / sign).parent.mkdir(exist_ok=True)
    (tmp_path / sign).touch()
    shutil.copy(conduct, game)
    refusal = recorder.on_windows(game, "probed", "said", status=3).stderr
    assert name in refusal and 'PresentMon --process_name "shooter.exe"' in refusal
    assert not (tmp_path / "said").exists() and not list(tmp_path.glob("out.fwy*"))


@pytest.mark.parametrize("folder, said", [("Games", "alone"), ("Program Files (x86)", "probed")])
def test_a_launchers_child_runs_alone_if_the_anti_cheat_is_its_own(recorder, conduct, tmp_path,
                                                                   folder, said):
    (tmp_path / folder / "EasyAntiCheat").mkdir(parents=True)
    (tmp_path / folder / "Shooter").mkdir()
    game = shutil.copy(conduct, tmp_path / folder / "Shooter")
    with needs_the_cores():
        done = recorder.on_windows(conduct, "launch", f'"{on_z(game)}" probed said')
        assert (tmp_path / "said").read_text() == said
        assert ("has an anti-cheat" in done.stderr) == (said == "alone")


def test_a_32_bit_game_gets_a_clear_message(recorder, tmp_path):
    (tmp_path / "old.c").write_text("int start(void) { return 0; }")
    subprocess.run(["clang", "--target=i686-w64-mingw32", "-fuse-ld=lld", "-nostdlib", "old.c",
                    "-Wl,--entry=_start", "-o", "old.exe"], cwd=tmp_path, check=True)
    refusal = recorder.on_windows("old.exe", status=3).stderr
    assert "32-bit" in refusal and "PresentMon" in refusal


@pytest.mark.parametrize("args, status, words", [
    (["--", "nothing.exe"], 127, "no such program"),
    (["--pid", 8], 2, "only on Linux"),
    (["--hotkey", "F99", "--", DWARF], 2, "needs a key"),
    (["-o", "no/folder/out.fwy", "--", DWARF], 2, "cannot write the capture"),
    (["--", DWARF], 2, "drew nothing")])
def test_what_cannot_be_recorded_is_said(recorder, args, status, words):
    assert words in recorder.exe("run", *args, status=status).stderr


def test_the_zip_alone_passes_its_self_test(recorder, tmp_path):
    newest = max(WINDOWS.glob("framewhy-*.zip"), key=lambda path: path.stat().st_mtime)
    zipfile.ZipFile(newest).extractall(tmp_path)
    with needs_the_cores():
        answer = json.loads(recorder.wine(tmp_path / newest.stem / "framewhy.exe", "doctor",
                                          "--json", env={"WINEPATH": ""}).stdout)
        schemas.check("doctor", answer)
        checks = {check["name"]: check for check in answer["checks"]}
        assert "Wine" in checks["system"]["message"]
        assert [checks[name] for name in ["probe", *APIS] if not checks[name]["ok"]] == []
