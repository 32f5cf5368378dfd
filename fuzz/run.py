"""run.py BUILD SECONDS [TARGET...]: fuzzes each target until it has had that much CPU time.

A later run goes on from BUILD/corpus. What fails is kept in BUILD/findings.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from seeds import seeds_for

ROUND_SECONDS = 120


def fuzz(build: Path, target: str, seconds: float) -> bool:
    corpus, findings = build / "corpus" / target, build / "findings" / target
    corpus.mkdir(parents=True, exist_ok=True)
    findings.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_for(target)):
        (corpus / f"seed-{number}").write_bytes(seed)

    used, runs, log = 0.0, 0, build / f"{target}.log"
    while used < seconds:
        with log.open("wb") as out:
            process = subprocess.Popen(
                [build / "fuzz" / f"fuzz_{target}", corpus, f"-artifact_prefix={findings}/",
                 f"-max_total_time={min(ROUND_SECONDS, int(seconds - used) + 1)}", "-timeout=60",
                 "-rss_limit_mb=2048", "-close_fd_mask=2", "-print_final_stats=1"], stderr=out)
            _, status, usage = os.wait4(process.pid, 0)
        used += usage.ru_utime + usage.ru_stime
        report = log.read_text(errors="replace")
        runs += sum(map(int, re.findall(r"number_of_executed_units: (\d+)", report)))
        if status:
            print(f"{target}: failed after {used:.0f} s of CPU time; see {log}", flush=True)
            return False
    print(f"{target}: {runs} inputs in {used:.0f} s of CPU time, and no finding", flush=True)
    return True


def main() -> int:
    build, seconds = Path(sys.argv[1]).resolve(), float(sys.argv[2])
    targets = sys.argv[3:] or sorted(path.stem.removeprefix("fuzz_")
                                     for path in Path(__file__).parent.glob("fuzz_*.c"))
    return 0 if all([fuzz(build, target, seconds) for target in targets]) else 1


if __name__ == "__main__":
    sys.exit(main())
