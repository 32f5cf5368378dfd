"""The limits of docs/limits.md that take large files to reach, from both sides."""

import gzip
import json
import shutil
import struct
import subprocess
import zlib

import large_inputs
import pytest
from conftest import ROOT
from e2e.test_limits import JSON_FILES
from gputrace_bundles import write_game
from limit_checks import MIB, expect_read, expect_refused
from traces import nsys_scenes
from traces.chrome_builder import zone

FIXTURES = ROOT / "tests/fixtures"
LINE_FILES = [path for folder in ("logs", "triage")
              for path in sorted((FIXTURES / folder).iterdir()) if path.suffix != ".json"]


@pytest.fixture(autouse=True)
def leave_no_large_files(tmp_path):
    yield
    shutil.rmtree(tmp_path)


def with_long_last_line(path, data, length):
    """Spaces make the line long, and leave its meaning as it was."""
    before, _, last = data.rstrip(b"\r\n").rpartition(b"\n")
    path.write_bytes(before + b"\n" + last.ljust(length) + b"\n")
    return path


@pytest.mark.parametrize("source", LINE_FILES, ids=lambda path: path.name)
def test_a_line_may_have_16_mib(framewhy, tmp_path, source):
    command = "triage" if source.parent.name == "triage" else "explain"
    path, data = tmp_path / source.name, source.read_bytes()
    expect_read(framewhy, command, with_long_last_line(path, data, 16 * MIB - 2))
    expect_refused(framewhy, command, with_long_last_line(path, data, 17 * MIB), "16 MiB")


def test_a_tracy_row_may_have_16_mib(framewhy, tmp_path):
    path = large_inputs.tracy_zones(tmp_path / "zones.csv", 30)
    rows = path.read_text()
    path.write_text(rows + "x" * (16 * MIB - 100) + ",a.cpp,1,5,5,1\n")
    expect_read(framewhy, "explain", path)
    path.write_text(rows + "x" * 17 * MIB + ",a.cpp,1,5,5,1\n")
    expect_refused(framewhy, "explain", path, "16 MiB")


@pytest.mark.parametrize("table", ["FRAME", "D3DPERF_EVENTS", "GPUTRACE_FRAME", "GPUTRACE_REGIMES"])
def test_a_gpu_trace_row_may_have_16_mib(framewhy, tmp_path, table):
    def with_row(length):
        trace = write_game(tmp_path)
        path = tmp_path / f"BASE/{table}.xls"
        rows, _, cell = path.read_bytes().rpartition(b"\t")
        path.write_bytes(rows + b"\t" + cell.rjust(length))
        return trace
    command = "nsight gputrace-actions", "--with-metrics", "--top", 0
    expect_read(framewhy, command[0], with_row(16 * MIB - 4096), *command[1:])
    expect_refused(framewhy, command[0], with_row(17 * MIB), "16 MiB", *command[1:], named=table)


@pytest.mark.parametrize("kind", JSON_FILES)
def test_a_json_string_may_have_4_mib(framewhy, tmp_path, kind):
    command, document = JSON_FILES[kind]
    path = tmp_path / "long.json"
    path.write_text(json.dumps({**document, "note": "x" * (4 * MIB - 100)}))
    expect_read(framewhy, command, path)
    path.write_text(json.dumps({**document, "note": "x" * 5 * MIB}))
    expect_refused(framewhy, command, path, "4 MiB")


def test_an_sqlite_text_may_have_4_mib(framewhy, tmp_path):
    def with_name(length):
        export = nsys_scenes.vulkan()
        export.zone(export.thread(nsys_scenes.PID, 1, "Other"), "x" * length, 1100_000_000, 5)
        return export.write(tmp_path / f"{length}.sqlite")
    expect_read(framewhy, "explain", with_name(4 * MIB - 100))
    expect_refused(framewhy, "explain", with_name(4 * MIB + 1), "too big")


def test_a_pattern_may_not_backtrack_a_little_on_every_name(framewhy, tmp_path):
    path = large_inputs.trace(tmp_path / "names.json", large_inputs.frames() + [
        zone("a" * 25 + "!" + large_inputs.word(i), i, 1, tid=2) for i in range(20000)])
    expect_refused(framewhy, "events", path, "backtracks", "--name", "^(a|aa)+$")


def chrome_threads(out, count):
    out.write("[" + ",".join(f'{{"ph":"X","name":"J","ts":{i},"dur":1,"pid":1,"tid":{i + 1}}}'
                             for i in range(count)) + "]")


def tracy_threads(out, count):
    out.write(large_inputs.TRACY_HEADER)
    out.writelines(f"J,a.c,1,{i * 1000},500,{i + 1}\n" for i in range(count))


def top_threads(out, count):
    out.write(f"Threads: {count} total\n    PID S  %CPU COMMAND\n")
    out.writelines(f"{i + 1:7} S   0.1 job\n" for i in range(count))


@pytest.mark.parametrize("command, write", [
    ("explain", chrome_threads), ("explain", tracy_threads), ("triage", top_threads)])
def test_a_file_may_have_a_million_threads(framewhy, tmp_path, command, write):
    def with_threads(count):
        with (tmp_path / "threads.txt").open("w") as out:
            write(out, count)
        return tmp_path / "threads.txt"
    expect_read(framewhy, command, with_threads(1_000_000))
    expect_refused(framewhy, command, with_threads(1_000_001), "1000000")


def zstd(data):
    return subprocess.run(["zstd"], input=data, capture_output=True, check=True).stdout


@pytest.mark.parametrize("pack", [gzip.compress, zstd])
@pytest.mark.parametrize("command, start, filler", [
    ("explain", (FIXTURES / "logs/presentmon-2.csv").read_text(), ""),
    ("explain", json.dumps(large_inputs.frames())[:-1], ",{}"),
    ("triage", (FIXTURES / "triage/query.csv").read_text(), "")], ids=["log", "json", "triage"])
def test_past_64_mib_a_file_may_unpack_to_500_times_its_size(framewhy, tmp_path, pack, command,
                                                             start, filler):
    """Packed parts can follow each other, which makes 10 GB cheap to write."""
    path = tmp_path / "packed"
    start, blank = pack(start.encode()), pack(filler.ljust(MIB - 1).encode() + b"\n")
    path.write_bytes(start + blank * 63)
    expect_read(framewhy, command, path)
    path.write_bytes(start + blank * 10000)
    expect_refused(framewhy, command, path, "500 times")


def test_a_chunk_of_a_recording_may_have_16_mib(framewhy, tmp_path):
    """Of the type of spans, with no rows."""
    def with_chunks(size, count=1):
        packed = zstd(bytes(size))
        header = struct.pack("<6I2q", 9, 0, 0, len(packed), size, zlib.crc32(packed), 0, 0)
        chunk = header + struct.pack("<I", zlib.crc32(header)) + packed
        whole = (FIXTURES / "fwy/version-1.fwy").read_bytes()
        (tmp_path / "large.fwy").write_bytes(whole[:24] + chunk * count + whole[24:])
        return tmp_path / "large.fwy"
    expect_read(framewhy, "explain", with_chunks(16 * MIB, 3))
    expect_refused(framewhy, "explain", with_chunks(16 * MIB + 1), "too large")
    expect_refused(framewhy, "explain", with_chunks(16 * MIB, 1000), "unpacks to far more")
