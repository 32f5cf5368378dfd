"""What live triage costs, and how its readers scale."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import BUILD, FRAMEWHY, ROOT, Targets, fastest, measure, python

PROGRAMS = BUILD / "tests" / "programs"
# The least that a script could do: the mean of one column, found by name.
PEER = """
import sys
total = count = 0
for line in open(sys.argv[1]):
    cells = line.lstrip("#").split()
    if "sm" in cells:
        column = cells.index("sm")
    elif line[0] != "#" and cells[column] != "-":
        total += float(cells[column])
        count += 1
print(total / count)
"""


def live_cost(targets: Targets, folder: Path, threads: int) -> None:
    readings = folder / "nvml.txt"
    with subprocess.Popen([PROGRAMS / "workload", "busy", str(threads - 2)],
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as workload:
        assert workload.stdout
        workload.stdout.readline()
        readings.write_text(f"0.count 1\n0.sm 30\n0.mem 9\n0.compute {workload.pid}:900:30\n")
        run = measure([FRAMEWHY, "triage", "--seconds", "30"],
                      {"LD_LIBRARY_PATH": str(PROGRAMS / "nvml" / "new"),
                       "STAND_IN_NVML": str(readings)})
    if b"thread busy" not in run.output:
        sys.exit("triage did not find the spinning thread")
    targets.at_most(f"% of a core, sampling {threads} threads",
                    100 * run.cpu_seconds / run.seconds, 1)


def write_log(path: Path, copies: int) -> Path:
    lines = (ROOT / "tests/fixtures/triage/dmon.log").read_text().splitlines(keepends=True)
    with path.open("w") as log:
        for _ in range(copies):
            log.write("".join(lines[:2] + lines[2:4] * 20))
    return path


def saved_speed(targets: Targets, folder: Path) -> None:
    day, ten_days = write_log(folder / "day", 2160), write_log(folder / "ten", 21600)
    small, large, peer = fastest([FRAMEWHY, "triage", day], [FRAMEWHY, "triage", ten_days],
                                 python(PEER, day))
    targets.at_most("a day of dmon: CPU time over a one-column script's",
                    small.cpu_seconds / peer.cpu_seconds, 1.5, f"{small.cpu_seconds:.2f} s")
    targets.at_most("ten days: CPU time over one day's", large.cpu_seconds / small.cpu_seconds, 13,
                    f"{large.peak_bytes / 2**20:.0f} MiB")


def main() -> int:
    targets = Targets("triage")
    folder = Path(tempfile.mkdtemp())
    try:
        for threads in 100, 1000:
            live_cost(targets, folder, threads)
        saved_speed(targets, folder)
    finally:
        shutil.rmtree(folder)
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
