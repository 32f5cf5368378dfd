"""`make demo` shows each of the example game's faults, with its source line."""

import os
import re
import subprocess

from conftest import BUILD, ROOT

FAULTS = {"compile": "render.c", "cpu": "nebula.c", "io": "save.c", "sleep": "gamepad.c"}


def test_with_no_display_the_demo_finds_the_games_four_faults(framewhy):
    env = {name: value for name, value in os.environ.items() if name != "DISPLAY"}
    shown = subprocess.run([ROOT / "scripts" / "demo"], env=env, capture_output=True, text=True,
                           check=True).stderr
    assert re.search(r"at paint_nebula +demo/nebula\.c:\d+", shown)
    answer = framewhy.json("explain", BUILD / "demo.fwy", "--top", 0)
    causes = [stutter["cause"] for stutter in answer["stutters"]]
    for kind, source in FAULTS.items():
        assert any(cause["kind"] == kind and f"/{source}:" in (cause["location"] or "")
                   for cause in causes), kind
