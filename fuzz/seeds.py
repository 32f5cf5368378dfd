"""Where each target's fuzzing starts: the tests' fixtures, and captures that they build."""

import contextlib
import gzip
import importlib
import json
import sqlite3
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
FIXTURES = ROOT / "tests" / "fixtures"
SAMPLES = ROOT.parent / "shared" / "samples"
GPUTRACE_TABLES = ["FRAME", "D3DPERF_EVENTS", "GPUTRACE_FRAME", "GPUTRACE_REGIMES", "REPRO_INFO"]


def files(*folders: Path, pattern: str = "*") -> Iterator[bytes]:
    for folder in folders:
        for path in sorted(folder.rglob(pattern)):
            if path.is_file() and not path.name.startswith(("LICENSE", "SOURCES", "expected")):
                data = path.read_bytes()
                yield gzip.decompress(data) if path.suffix == ".gz" else data


def first_lines(data: bytes, size: int = 6000) -> bytes:
    return data if len(data) <= size else data[:data.rfind(b"\n", 0, size) + 1] or data[:size]


def zstd(data: bytes, *flags: str) -> bytes:
    return subprocess.run(["zstd", *flags], input=data, capture_output=True, check=True).stdout


def unpacked(capture: bytes) -> bytes:
    """A .fwy file in the form that fuzz_fwy.c takes."""
    out, at = capture[:24], 24
    while at + 44 <= len(capture):
        (size,) = struct.unpack_from("<I", capture, at + 12)
        content = zstd(capture[at + 44:at + 44 + size], "-d") if size else b""
        out += capture[at:at + 12] + struct.pack("<I", len(content)) + capture[at + 16:at + 44]
        out += content
        at += 44 + size
    return out


def logs() -> Iterator[bytes]:
    for data in map(first_lines, files(FIXTURES / "logs", SAMPLES / "frame-logs")):
        yield data
    for data in map(first_lines, files(FIXTURES / "logs", pattern="m*")):
        yield from (gzip.compress(data), zstd(data), data.decode().encode("utf-16"))
    yield from files(FIXTURES, pattern="*.fwy")


def gputrace() -> Iterator[bytes]:
    for frames in sorted([*FIXTURES.rglob("FRAME.xls"), *SAMPLES.rglob("FRAME.xls")]):
        tables = [frames.with_name(f"{name}.xls") for name in GPUTRACE_TABLES]
        yield b"\f".join(first_lines(table.read_bytes(), 40000) if table.exists() else b""
                         for table in tables)


def nsys() -> Iterator[bytes]:
    scenes = importlib.import_module("traces.nsys_scenes")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("vulkan", "direct3d12", "direct3d11", "opengl_readback",
                     "cuda_without_frames"):
            path = Path(folder, name)
            getattr(scenes, name)().write(path)
            with contextlib.closing(sqlite3.connect(path)) as database:
                database.executescript("PRAGMA page_size = 512; VACUUM")
            yield path.read_bytes()


def chrome() -> Iterator[bytes]:
    builder = importlib.import_module("traces.chrome_builder")
    for events in (builder.game(), builder.as_edges(builder.game())):
        yield json.dumps({"traceEvents": events}, separators=(",", ":")).encode()


def seeds_for(target: str) -> Iterator[bytes]:
    yield from files(FIXTURES / "fuzz" / target)
    if target == "logs":
        yield from logs()
    elif target == "gputrace":
        yield from gputrace()
    elif target == "fwy":
        yield from map(unpacked, files(FIXTURES, pattern="*.fwy"))
    elif target == "triage":
        yield from (first_lines(data, 30000)
                    for data in files(FIXTURES / "triage", SAMPLES / "triage"))
    elif target == "nsys":
        yield from nsys()
    elif target == "chrome":
        yield from chrome()
    if target in ("chrome", "tracy"):
        yield from (first_lines(data, 20000)
                    for data in files(FIXTURES / target, SAMPLES / "traces" / target))
