"""The queries on a GPU Trace export, beside `wc -l` on its largest table in the page cache."""

import os
import sys
import tempfile
from pathlib import Path

from harness import FRAMEWHY, ROOT, Command, Targets, fastest, measure, python

WRITE = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from gputrace_bundles import write_large_bundle
write_large_bundle(pathlib.Path(sys.argv[2]), int(sys.argv[3]))
"""
# Draw matches every leaf, so these parse cells in nearly every row.
QUERIES = [
    "gputrace-stages",
    "gputrace-stages --parent Stage",
    "gputrace-actions --with-metrics",
    "gputrace-actions --with-metrics --top 0",
    "gputrace-metric --name sm__throughput --in-marker Draw",
    "gputrace-metric --name throughput --all-matches --in-marker Draw",
    "gputrace-metric --name . --all-matches --in-marker Stage",
    "gputrace-metric --name . --all-matches --in-marker Draw",
    "gputrace-stalls",
    "gputrace-draws",
    *(f"gputrace-{name} --in-marker Draw"
      for name in ("bandwidth", "shader-bound", "texture-cache", "overdraw", "geometry")),
]
LIMITS = {"gputrace": 8} | dict.fromkeys(QUERIES, 3)


def command(query: str, folder: str) -> Command:
    return [FRAMEWHY, "nsight", *query.split(), folder, *([] if query == "gputrace" else
                                                          ["--out", os.devnull])]


def judge_speed(targets: Targets, folder: str) -> None:
    peer = ["wc", "-l", f"{folder}/BASE/GPUTRACE_REGIMES.xls"]
    for query, limit in LIMITS.items():
        ours, wc = fastest(command(query, folder), peer, rounds=7)
        targets.at_most(query.removeprefix("gputrace-"), ours.seconds / wc.seconds, limit,
                        f"{ours.seconds * 1000:.0f} ms against {wc.seconds * 1000:.0f} ms")


def judge_memory(targets: Targets, folder: str, megabytes: int) -> None:
    peak, query = max((measure(command(query, folder)).peak_bytes, query) for query in LIMITS)
    targets.at_most(f"peak MiB of any query, at {megabytes} MB", peak / 2**20, 32, query)


def main() -> int:
    targets = Targets("nsight queries on a 300 MB export: time over that of wc -l")
    for megabytes in 300, 3000:
        with tempfile.TemporaryDirectory() as folder:
            measure(python(WRITE, ROOT / "tests", Path(folder), str(megabytes)))
            if megabytes == 300:
                os.sync()
                judge_speed(targets, folder)
            judge_memory(targets, folder, megabytes)
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
