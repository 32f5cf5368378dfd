"""Builds the programs of tests/programs/jit for each runtime, and says what holds in them all."""

import json
import os
import re
import shutil
import signal
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from conftest import BUILD, ROOT
from noise import needs_the_cores
from python_cases import stacks
from recorded_programs import exported, unpacked

SOURCES = ROOT / "tests" / "programs" / "jit"
LWJGL = "/usr/share/java/lwjgl.jar"
FRAMES_BY_FSYNC = ("--frame-on", "fsync")


def compile_in(folder, *command):
    """From a copy of the sources, so that no debug file names the checkout."""
    shutil.copytree(SOURCES, folder / "programs" / "jit", dirs_exist_ok=True)
    subprocess.run(command, cwd=folder, check=True)


@dataclass
class Mono:
    folder: Path
    start: tuple = ("mono",)
    language, loader_name = "c#", "loader"

    def source(self, name):
        return f"{name}.cs"

    def command(self, name):
        compile_in(self.folder, "mcs", "-debug", "-optimize+", f"-out:{name}.exe",
                   f"programs/jit/{name}.cs")
        return self.command_for(self.folder / f"{name}.exe")

    def command_for(self, assembly):
        return ["env", "MONO_GC_PARAMS=nursery-size=32m", *self.start, assembly]


class Dotnet(Mono):
    def command_for(self, assembly):
        framework = {"name": "Microsoft.NETCore.App", "version": "6.0.0"}
        options = {"framework": framework, "rollForward": "LatestMajor",
                   "configProperties": {"System.Globalization.Invariant": True}}
        settings = self.folder / "runtimeconfig.json"
        settings.write_text(json.dumps({"runtimeOptions": options}))
        return [*self.start, "exec", "--runtimeconfig", settings, assembly]


@dataclass
class Java:
    folder: Path
    start: tuple = ("java",)
    language, loader_name = "java", "the loader of all assets"

    def source(self, name):
        return f"{name}.java"

    def command(self, name):
        compile_in(self.folder, "javac", "--release", "17", "-cp", LWJGL,
                   f"programs/jit/{name}.java")
        # A killed machine would leave its file of counters behind, recorded or not.
        return [*self.start, "-XX:-UsePerfData", "-Djava.library.path=/usr/lib/jni", "-cp",
                f"{self.folder}:{LWJGL}", f"programs.jit.{name}"]


@dataclass
class Node:
    folder: Path
    start: tuple = ("node",)
    language, loader_name = "javascript", None

    def source(self, name):
        return f"{name.lower()}.cjs"

    def command(self, name):
        shutil.copytree(SOURCES, self.folder / "programs" / "jit", dirs_exist_ok=True)
        # This version has no lines in Maglev's code, and its answers say to pass this flag.
        warm = ["--no-maglev"] if "nodejs=24" in str(self.start) and name != "Stress" else []
        # So that a scavenge has enough to move to make a stutter.
        young = ["--min-semi-space-size=32", "--max-semi-space-size=32",
                 "--no-allocation-site-pretenuring"] if name == "Game" else []
        return [*self.start, "--expose-gc", *warm, *young,
                self.folder / "programs" / "jit" / self.source(name)]


RUNTIMES = {
    "mono": (Mono, None, "mono"),
    "java": (Java, None, "java"),
    "node": (Node, None, "node"),
    "dotnet": (Dotnet, "dotnet-runtime=10", "lib/dotnet/dotnet"),
    "java25": (Java, "openjdk=25", "bin/java"),
    "node24": (Node, "nodejs=24", "bin/node"),
    "node25": (Node, "nodejs=25", "bin/node"),
    "node26": (Node, "nodejs=26", "bin/node"),
    "node16": (Node, "nodejs=16", "bin/node"),
}


def runtime_named(name, folder):
    kind, package, program = RUNTIMES[name]
    if package:
        home = BUILD / "conda" / package
        subprocess.run([ROOT / "scripts" / "conda-environment", home, package], check=True)
        program = home / program
    return kind(folder, (program,))


def record(framewhy, *command, flags=FRAMES_BY_FSYNC, **options):
    return framewhy.run("run", "--quiet", "-o", "out.fwy", *flags, "--", *command, **options)


def stacks_by_frame(framewhy, *calls):
    rows = f"from events where name in ({', '.join(map(repr, calls))}) order by start_s, stack"
    with exported(framewhy) as database:
        numbers = [number or 0 for number, in database.execute(f"select frame {rows}")]
    return zip(numbers, (stack[1:] for stack in stacks(framewhy, f"select thread, stack {rows}")))


def check_places(framewhy, command, with_lines=True):
    """The caller of each stop in Places is the one that the program says."""
    with needs_the_cores():
        done = record(framewhy, *command, status=-signal.SIGKILL)
        said = [(function, file, int(line)) if with_lines else (function, "", None)
                for function, file, line in re.findall(r"^(\S+) (\S+) (\d+)$", done.stdout, re.M)]
        callers = {number: caller[:3] for number, stack in stacks_by_frame(framewhy, "fsync")
                   for callee, caller in zip(stack, stack[1:])
                   if re.search(r"\b[Ss]top$", callee[0] or "") and caller[3]}
        # Unlike an assert, this is not excused: a recorder that falls behind only loses stacks.
        if wrong := [(place, said[n]) for n, place in callers.items() if place != said[n]]:
            pytest.fail(f"recorded, and true: {wrong}")
        # HotSpot tells of code a little after it first runs.
        lost = sorted(set(range(1, len(said))) - set(callers))
        assert len(said) > 100 and len(lost) <= 8 * ("java" in str(command[0])), lost


def stress(framewhy, programs, runtime, frames):
    """Returns how many samples were taken."""
    command = [*runtime.command("Stress"), str(frames)]
    plain = subprocess.run(command, capture_output=True, text=True, check=True)
    preload = f'LD_PRELOAD="$LD_PRELOAD:{programs}/libsample_faster.so" exec "$@"'
    done = record(framewhy, "sh", "-c", preload, "sh", *command, timeout=120 + frames)
    assert done.stdout == plain.stdout
    assert re.sub(r"(?m)^framewhy: .*\n", "", done.stderr) == plain.stderr
    with exported(framewhy) as database:
        return database.execute("select count(*) from samples where running").fetchone()[0]


# For each event of the games: the kinds that are right, and the end of the function's name.
PLANTED = {
    "slow": ({"cpu"}, "findpath|expand"),
    "collect": ({"gc"}, "play"),
    "allocate": ({"gc"}, "spawnsparks"),
    "sleep": ({"sleep", "lock"}, "play"),
    "native": ({"cpu"}, "play"),
    "worker": ({"cpu"}, "decode"),
    "worker-collect": ({"gc"}, "load"),
    "compile": ({"cpu"}, "play"),
    "load": ({"cpu"}, "play"),
}
CHORES = {"compile": "JIT compile", "load": "class load"}


def is_right(planted, cause, language):
    kinds, function = PLANTED[planted]
    file, _, line = (cause["location"] or "").rpartition(":")
    source = SOURCES / Path(file).name
    text = source.read_text().splitlines()[int(line) - 1] if source.is_file() else ""
    return (cause["kind"] in kinds and cause["language"] == language
            and text.endswith(f"// @{planted}") and CHORES.get(planted) in (None, cause["name"])
            and re.search(f"({function})$", cause["function"].lower()) is not None)


def lacks_only_its_line(planted, cause):
    kinds, function = PLANTED[planted]
    return (cause["kind"] in kinds and ":" not in (cause["location"] or ":")
            and re.search(f"({function})$", cause["function"].lower()) is not None)


def judge_game(printed, answer, language):
    """Returns the share of planted stutters that is right, and those that are wrong."""
    causes = {stutter["frame"]: stutter["cause"] for stutter in answer["stutters"]}
    plan = [(int(frame), planted) for frame, planted in map(str.split, printed.splitlines())]
    told = [(frame, planted, causes[frame]) for frame, planted in plan
            if frame in causes and causes[frame]["kind"] != "unexplained"
            and not lacks_only_its_line(planted, causes[frame])]
    wrong = [row for row in told if not is_right(*row[1:], language)]
    return (len(told) - len(wrong)) / len(plan), wrong


def play(framewhy, runtime, display, seed, rounds):
    flags = ("--frame-on", "fdatasync") if isinstance(runtime, Node) else ()
    done = record(framewhy, *runtime.command("Game"), seed, rounds, flags=flags, env=display)
    return done.stdout, framewhy.json("explain", "out.fwy", "--top", 0)


class AssemblyCases:
    """For Mono and .NET."""

    def copy(self, runtime, fixtures, name):
        shutil.copytree(fixtures / "assemblies", runtime.folder, dirs_exist_ok=True)
        return runtime.command_for(runtime.folder / f"{name}.exe")

    @pytest.mark.parametrize("name", ["Portable", "Embedded"])
    def test_a_pdb_gives_lines(self, framewhy, runtime, fixtures, name):
        check_places(framewhy, self.copy(runtime, fixtures, name))

    @pytest.mark.parametrize("damage", ["gone", "of another build"])
    def test_methods_have_no_line_without_their_own_pdb(self, framewhy, runtime, fixtures, damage):
        command, pdb = self.copy(runtime, fixtures, "Portable"), runtime.folder / "Portable.pdb"
        if damage == "gone":
            pdb.unlink()
        else:
            data = bytearray(pdb.read_bytes())
            data[struct.unpack_from("<I", data, data.index(b"#Pdb") - 8)[0]] ^= 1
            pdb.write_bytes(data)
        check_places(framewhy, command, with_lines=False)


class JitCases:
    """A subclass gives the `runtime` fixture."""

    def test_each_call_has_its_line_though_the_program_is_killed(self, framewhy, runtime):
        check_places(framewhy, runtime.command("Places"))

    def test_nothing_is_left_behind_and_no_perf_map_is_read(self, framewhy, runtime):
        command, temporary = runtime.command("Stress"), framewhy.cwd / "temporary"
        temporary.mkdir()
        before = set(framewhy.cwd.rglob("*"))
        plant = 'echo "0 7fffffffffff Planted" >/tmp/perf-$$.map; echo $$; exec "$@"'
        done = record(framewhy, "sh", "-c", plant, "sh", *command, 3,
                      env={"TMPDIR": str(temporary)})
        pid = done.stdout.split()[0]
        planted = Path(f"/tmp/perf-{pid}.map")
        text = planted.read_text()
        planted.unlink()
        assert text == "0 7fffffffffff Planted\n" and not Path(f"/tmp/jit-{pid}.dump").exists()
        assert set(framewhy.cwd.rglob("*")) - before == {framewhy.cwd / "out.fwy"}
        segments = Path("/proc/sysvipc/shm").read_text().splitlines()
        assert pid not in {segment.split()[4] for segment in segments}
        assert "Planted" not in unpacked(framewhy.cwd / "out.fwy")

    def test_samples_change_nothing_and_reused_addresses_have_their_names(self, framewhy, programs,
                                                                          runtime):
        frames = int(os.environ.get("JIT_STRESS_FRAMES", 20))
        print(stress(framewhy, programs, runtime, frames), "samples")
        waits = stacks_by_frame(framewhy, "clock_nanosleep", "pthread_cond_timedwait", "futex")
        emitted = {(number, int(name)) for number, stack in waits for frame in stack
                   for name in re.findall(r"Emitted(\d+)", frame[0] or "")}
        assert emitted and all(number == name for number, name in emitted)
