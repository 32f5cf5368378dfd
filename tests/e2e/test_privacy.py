"""Captures, reports and exports are passed on, so they name no user, host or variable."""

import getpass
import json
import shutil
import socket

import frame_logs
import pytest
from gputrace_bundles import Marker, write_bundle
from large_inputs import TRACY_HEADER, log
from recorded_programs import record, unpacked
from traces import nsys_scenes
from traces.chrome_builder import loop, thread_name
from traces.nsys_builder import MS

USER, HOST, SECRET = "wilhelmina", "rig-of-w", "hunter2-token"
HOMES = [f"/home/{USER}", f"/Users/{USER}", f"C:\\Users\\{USER} b", f"/run/media/{USER}"]
OUTPUTS = [("report", "out.html"), ("export", "out.json"), ("export", "out.sqlite"),
           ("export", "out.csv")]


def outputs_of(framewhy, capture, **options):
    for command, name in OUTPUTS:
        framewhy.run(command, capture, "-o", name, **options)
        yield name, unpacked(framewhy.cwd / name)


def test_a_recording_and_its_outputs_name_nobody(framewhy, programs, tmp_path):
    home = tmp_path / USER
    home.mkdir()
    program = shutil.copy(programs / "recording_life", home)
    env = {"HOME": str(home), "USER": USER, "LOGNAME": USER, "HOSTNAME": HOST, "API_KEY": SECRET}
    record(framewhy, program, "frames", 60, SECRET, env=env)
    capture = (tmp_path / "out.fwy").rename(home / "game.fwy")
    assert "recording_life" in unpacked(capture)
    # A short name can turn up by chance, as "root" does in the viewer's code.
    private = [USER, HOST, SECRET, "API_KEY", f"/{getpass.getuser()}/",
               socket.gethostname().ljust(8, "\n")]
    for name, text in [("the capture", unpacked(capture)), *outputs_of(framewhy, capture, env=env)]:
        assert not [word for word in private if word in text], name


def chrome(path, home):
    events = loop(lambda frame: [(f"{home}/train.py(12): step", 34 if frame == 20 else 4),
                                 (f"Load({home}/a.png)", 6)])
    events += [thread_name(f"watch {home}/assets", 1),
               {"name": "process_name", "ph": "M", "pid": 7, "args": {"name": f"{home}/game"}}]
    path.write_text(json.dumps({
        "traceEvents": events, "host_name": HOST, "otherData": {"env": f"API_KEY={SECRET}"}}))


def tracy(path, home):
    path.write_text(TRACY_HEADER + "".join(
        f"Tick,{home}/main.cpp,8,{(i * 10 + 30 * (i > 12)) * MS},{(39 if i == 12 else 9) * MS},1\n"
        for i in range(30)))


def nsys(path, home):
    export = nsys_scenes.vulkan()
    export.tables["PROCESSES"][0]["name"] = f"{home}/game"
    export.strings = {text.replace("/opt/game", home): id for text, id in export.strings.items()}
    export.add("TARGET_INFO_SYSTEM_ENV", name="Hostname", value=HOST)
    export.add("META_DATA_CAPTURE", name="PROCESS_0:ENVIRONMENT_VARIABLE",
               value=f"API_KEY={SECRET}")
    export.write(path)


def presentmon(path, home):
    log(path, frame_logs.presentmon_2([10.0] * 30, Application=f"{home}/game.exe"))


def gputrace(path, home):
    write_bundle(path, [10], {"sm": 90}, [Marker(f"Draw {home}/a.mesh", 9)], {
        "Machine Name": HOST, "Process File Name": f"{home}/game",
        "Command Line": f"--key {SECRET}"})


@pytest.mark.parametrize("write, home", [
    *((chrome, home) for home in HOMES), (tracy, HOMES[0]), (tracy, HOMES[2]), (nsys, HOMES[0]),
    (nsys, HOMES[2]), (presentmon, HOMES[2]), (gputrace, HOMES[0]), (gputrace, HOMES[2])])
def test_outputs_of_other_tools_files_name_nobody(framewhy, tmp_path, write, home):
    path = tmp_path / "home" / USER / "capture"
    path.parent.mkdir(parents=True)
    write(path, home)
    for name, text in outputs_of(framewhy, path):
        assert not [word for word in (USER, HOST, SECRET) if word in text], name
