"""The size and smoothness of an hour's report."""

import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD, FRAMEWHY, ROOT, Targets, ensure_display, measure

PROGRAMS = BUILD / "tests" / "programs"
REFRESH_MS = 1000 / 60


def recording() -> str:
    measure([FRAMEWHY, "run", "--quiet", "-o", "short.fwy", "--", PROGRAMS / "engine_vulkan"],
            {"ENGINE_FRAMES": "500"})
    measure([PROGRAMS / "repeat_capture", "short.fwy", "hour.fwy", str(3600 * 60)])
    return "hour.fwy"


def fast_log() -> str:
    chance = random.Random(1)
    with open("hour.csv", "w") as log:
        log.write("Application,ProcessID,SwapChainAddress,msBetweenPresents,msInPresentAPI,"
                  "msGPUActive\n")
        for _ in range(3600 * 1000):
            ms = chance.uniform(0.6, 1.4) + (30 if chance.random() < 1e-4 else 0)
            log.write(f"game.exe,1,0x1,{ms:.4f},{chance.uniform(0, 0.3):.4f},"
                      f"{chance.uniform(0.3, 0.6):.4f}\n")
    return "hour.csv"


def judge(targets: Targets, name: str, capture: str) -> None:
    run = measure([FRAMEWHY, "report", capture, "-o", "hour.html"])
    page = Path("hour.html").resolve()
    targets.at_most(f"{name}: MB", page.stat().st_size / 1e6, 25,
                    f"written in {run.seconds:.1f} s with {run.peak_bytes / 1e6:.0f} MB of memory")
    seen = json.loads(measure(["node", ROOT / "bench" / "report_smoothness.js", page]).output)
    targets.at_most(f"{name}: p95 ms to draw", seen["p95_ms"], round(REFRESH_MS, 1),
                    f"median {seen['median_ms']:.1f}; opens in {seen['open_ms'] / 1000:.1f} s")


def main() -> int:
    ensure_display()
    subprocess.check_call([ROOT / "scripts" / "install-node-packages"])
    targets = Targets("Reports of an hour, in Chromium without a GPU")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        judge(targets, "recording at 60 fps", recording())
        judge(targets, "frame log at 1,000 fps", fast_log())
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
