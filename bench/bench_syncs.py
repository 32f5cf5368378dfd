"""How far the frame time that `syncs` predicts is from that of the fixed program, on zink."""

import json
import os
import sys
import tempfile
from typing import Any

from harness import BUILD, FRAMEWHY, Targets, ensure_display, measure

PROGRAM = BUILD / "tests" / "programs" / "opengl_syncs"
CASES = ("finish", "readback", "storage", "polling", "query")
FRAMES = 60
ROUNDS = int(os.environ.get("ROUNDS", 3))
DEFAULT_GPU_MS = 6  # What the program's own choice of load takes.
MIXES_MS = ((10, 5), (5, 10))  # GPU, CPU


def estimate(case: str, form: str, load: int, cpu_ms: int) -> Any:
    measure([FRAMEWHY, "run", "--quiet", "-o", "run.fwy", "--", PROGRAM, case, form, str(FRAMES),
             str(load), str(cpu_ms)])
    return json.loads(measure([FRAMEWHY, "syncs", "run.fwy", "--json"]).output)["estimate"]


def compare(targets: Targets, case: str, load_per_ms: float, gpu_ms: int, cpu_ms: int) -> None:
    rounds = [[estimate(case, form, round(load_per_ms * gpu_ms), cpu_ms)
               for form in ("broken", "fixed")] for _ in range(ROUNDS)]
    # Other work only lengthens frames, so each form's quickest run is its truest.
    broken, fixed = (min((pair[i] for pair in rounds), key=lambda run: float(run["frame_ms"]))
                     for i in range(2))
    predicted, actual = broken["frame_ms_without"], fixed["frame_ms"]
    targets.at_most(f"{case}, GPU {gpu_ms} ms, CPU {cpu_ms} ms: error, %",
                    100 * abs(predicted / actual - 1), 20,
                    f"broken {broken['frame_ms']:.1f}, predicted {predicted:.1f}, "
                    f"fixed {actual:.1f}")


def main() -> int:
    ensure_display()
    os.environ["MESA_LOADER_DRIVER_OVERRIDE"] = "zink"
    targets = Targets("The gain that syncs estimates, on zink")
    load = max(int(measure([PROGRAM, "finish", "fixed", "1"]).output.split()[0]) for _ in range(3))
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in sys.argv[1:] or CASES:
            for gpu_ms, cpu_ms in MIXES_MS:
                compare(targets, case, load / DEFAULT_GPU_MS, gpu_ms, cpu_ms)
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
