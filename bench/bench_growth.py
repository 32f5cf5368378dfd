"""bench_growth.py [SHAPE...]: at ten times the usual size, time and memory grow no faster than the
input. The shapes are those of tests/large_inputs.py."""

import dataclasses
import importlib
import sys
import tempfile
from pathlib import Path

from harness import FRAMEWHY, ROOT, Command, Run, Targets, measure, python

sys.path.append(str(ROOT / "tests"))
SHAPES = importlib.import_module("large_inputs").SHAPES
WRITE = ("import pathlib, sys; sys.path.append(sys.argv[1]); import large_inputs; "
         "print(large_inputs.SHAPES[sys.argv[2]][0](pathlib.Path(sys.argv[3]), int(sys.argv[4])))")
# Sorting and cache misses cost a little more for each item. A square would show as 10.
ALLOWED = 2
# Shorter runs are mostly start-up and noise.
LEAST_SECONDS = 0.02


def commands(shape: str, folder: Path) -> list[list[str]]:
    if shape.startswith("triage"):
        return [["triage"], ["triage", "--json"]]
    outputs = [["export", "-o", str(folder / "out.json")],
               ["report", "-o", str(folder / "out.html")]]
    if not shape.startswith("gputrace"):
        outputs.append(["diff", str(folder / "input")])
    if shape.startswith(("log", "capframex", "gputrace")):
        return [["explain"], ["explain", "--json"], *outputs]
    return [["explain"], ["frame", "5"], ["events"], ["hot"], ["calls"], ["syncs"], ["passes"],
            *outputs]


def run_alone(command: Command, folder: Path) -> Run:
    """Started by GNU time, since a child of this script counts the script's memory as its own."""
    run = measure(["/usr/bin/time", "-f", "%M", "-o", folder / "peak", *command])
    return dataclasses.replace(run, peak_bytes=int((folder / "peak").read_text()) * 1024)


def runs(shape: str, count: int, folder: Path) -> tuple[int, list[Run]]:
    """The input's bytes, and a run of each command."""
    made = measure(python(WRITE, ROOT / "tests", shape, folder / "input", str(count)))
    path = Path(made.output.decode().strip())
    files = [path] if path.name == "input" else path.parent.rglob("*.xls")
    return (sum(file.stat().st_size for file in files),
            [run_alone([FRAMEWHY, command[0], path, *command[1:]], folder)
             for command in commands(shape, folder)])


def main() -> int:
    targets = Targets("Growth of the worst command over that of the input, from 1 to 10 times")
    for shape in sys.argv[1:] or SHAPES:
        with tempfile.TemporaryDirectory() as name:
            folder, usual = Path(name), SHAPES[shape][1]
            small_bytes, small = runs(shape, usual, folder)
            large_bytes, large = runs(shape, 10 * usual, folder)
        growth = max(10, large_bytes / small_bytes)
        rows = [(after.cpu_seconds / max(before.cpu_seconds, LEAST_SECONDS) / growth,
                 after.peak_bytes / before.peak_bytes / growth, command[0], after)
                for command, before, after in zip(commands(shape, folder), small, large)]
        time, _, command, run = max(rows, key=lambda row: row[0])
        memory = max(row[1] for row in rows)
        peak_mb = max(each.peak_bytes for each in large) / 1e6
        targets.at_most(f"{shape}, {10 * usual:,}", max(time, memory), ALLOWED,
                        f"time {time:.2f} ({command}, {run.cpu_seconds:.2f} s), "
                        f"memory {memory:.2f} ({peak_mb:.0f} MB)")
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
