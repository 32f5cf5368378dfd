"""run.py BUILD SECONDS [TARGET...]: fuzzes the targets in turn, until each has had that much more
CPU time.

A later run goes on from BUILD/corpus. What fails is kept in BUILD/findings, and BUILD/rounds.tsv
lists every round's target, CPU seconds and inputs.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Optional

from seeds import seeds_for

ROUND_SECONDS = 200


def fuzz(build: Path, target: str, seconds: float) -> Optional[float]:
    """One round. Returns the CPU time that it took, or None after a finding."""
    corpus, findings = build / "corpus" / target, build / "findings" / target
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_for(target)):
        (corpus / f"seed-{number}").write_bytes(seed)

    log = build / f"{target}.log"
    with log.open("wb") as out:
        process = subprocess.Popen(
            [build / "fuzz" / f"fuzz_{target}", corpus, f"-artifact_prefix={findings}/",
             f"-max_total_time={int(seconds) + 1}", "-timeout=60", "-rss_limit_mb=2048",
             "-close_fd_mask=2", "-print_final_stats=1"], stderr=out)
        _, status, usage = os.wait4(process.pid, 0)
    used = usage.ru_utime + usage.ru_stime
    report = log.read_text(errors="replace")
    runs = sum(map(int, re.findall(r"number_of_executed_units: (\d+)", report)))
    with (build / "rounds.tsv").open("a") as rounds:
        print(target, round(used), runs, sep="\t", file=rounds)
    print(f"{target}: {runs} inputs in {used:.0f} s of CPU time, and",
          f"a finding: see {log}" if status else "no finding", flush=True)
    return None if status else used


def main() -> int:
    build, seconds = Path(sys.argv[1]).resolve(), float(sys.argv[2])
    targets = sys.argv[3:] or sorted(path.stem.removeprefix("fuzz_")
                                     for path in Path(__file__).parent.glob("fuzz_*.c"))
    left, status = dict.fromkeys(targets, seconds), 0
    while left:
        target = max(left, key=left.__getitem__)
        used = fuzz(build, target, min(ROUND_SECONDS, max(left[target], 30)))
        status |= used is None
        left[target] -= seconds if used is None else used
        if left[target] <= 0:
            del left[target]
    return status


if __name__ == "__main__":
    sys.exit(main())
