"""Each of the server's tools, on a small input and a large one, against the same command."""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import IO, Any

from harness import BUILD, FRAMEWHY, ROOT, Targets, ensure_display, measure, python

PROGRAMS = BUILD / "tests" / "programs"
CAPTURE = ROOT / "tests" / "fixtures" / "scenarios" / "engine-vulkan.fwy"
WRITE_THREADS = ("import pathlib, sys; sys.path.append(sys.argv[1]); import large_inputs; "
                 "large_inputs.triage_threads(pathlib.Path(sys.argv[2]), int(sys.argv[3]))")
HOUR_FRAMES = 216_000
ROUNDS = 3
# Below this, starting a process is most of either time.
LEAST_SECONDS = 0.02


def ask(requests: IO[bytes], answers: IO[bytes], method: str, params: dict[str, Any]) -> float:
    start = time.perf_counter()
    message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    requests.write(json.dumps(message).encode() + b"\n")
    requests.flush()
    line = answers.readline()
    seconds = time.perf_counter() - start
    if json.loads(line)["result"].get("isError"):
        sys.exit(line.decode())
    return seconds


def write_inputs(is_large: bool) -> None:
    frames = HOUR_FRAMES if is_large else 600
    measure([PROGRAMS / "repeat_capture", CAPTURE, "run.fwy", str(frames)])
    measure([FRAMEWHY, "run", "--quiet", "-o", "frame.fwy", "--inspect", "2", "--",
             PROGRAMS / "scene_gl", "overdraw", "1", "6", *["5000"] * is_large])
    measure(python(WRITE_THREADS, ROOT / "tests", "threads", "30000" if is_large else "30"))


# The tool, its file, and its other arguments as the server and the command line take them.
CALLS: list[tuple[str, str, dict[str, Any], list[str]]] = [
    ("frame", "run.fwy", {"frame": "100"}, ["100"]),
    ("check", "run.fwy", {"max-frame-ms": 9999}, ["--max-frame-ms", "9999"]),
    ("diff", "run.fwy", {"vs": ["run.fwy"]}, ["run.fwy"]),
    ("summary", "run.fwy", {}, []),
    ("draws", "frame.fwy", {}, []),
    ("triage", "threads", {}, []),
]
for plain in "explain frames events hot calls syncs passes".split():
    CALLS.append((plain, "run.fwy", {}, []))


def compare(targets: Targets, size: str) -> None:
    write_inputs(size == "large")
    pipe = subprocess.PIPE
    with subprocess.Popen([FRAMEWHY, "mcp"], stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        ask(server.stdin, server.stdout, "initialize",
            {"protocolVersion": "2025-11-25", "capabilities": {},
             "clientInfo": {"name": "bench", "version": "1"}})
        for tool, file, arguments, flags in CALLS:
            files = [file] if tool in ("check", "diff", "summary", "triage") else file
            call = {"name": tool, "arguments": {"file": files, **arguments}}
            served = direct = math.inf
            for _ in range(ROUNDS):
                served = min(served, ask(server.stdin, server.stdout, "tools/call", call))
                direct = min(direct, measure([FRAMEWHY, tool, file, *flags, "--json"]).seconds)
            targets.at_most(f"{tool}, {size}: server / command line",
                            served / max(direct, LEAST_SECONDS), 1.2,
                            f"{1000 * served:.0f} ms against {1000 * direct:.0f}; "
                            f"{Path(file).stat().st_size / 1e6:.2f} MB")


def main() -> int:
    ensure_display()
    targets = Targets("Tools of `framewhy mcp`")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for size in "small", "large":
            compare(targets, size)
    return targets.status


if __name__ == "__main__":
    sys.exit(main())
