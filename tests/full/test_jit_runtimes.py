"""Seeded games in each runtime that generates code, and conda-forge's .NET, Java and Node."""

import pytest

from jit_runtimes import AssemblyCases, JitCases, judge_game, play, record, runtime_named
from noise import needs_the_cores
from python_cases import stacks_at


class TestDotnet(JitCases, AssemblyCases):
    @pytest.fixture
    def runtime(self, tmp_path):
        return runtime_named("dotnet", tmp_path)


class TestJavaAndNode(JitCases):
    @pytest.fixture(params=["java", "java25", "node24", "node25", "node26"])
    def runtime(self, request, tmp_path):
        return runtime_named(request.param, tmp_path)


@pytest.mark.parametrize("name", ["mono", "dotnet", "java", "java25", "node", "node24",
                                  "node26"])
def test_planted_stutters_are_found(framewhy, display, name):
    runtime = runtime_named(name, framewhy.cwd)
    with needs_the_cores():
        printed, answer = play(framewhy, runtime, display, seed=2, rounds=4)
        share, wrong = judge_game(printed, answer, runtime.language)
        print(f"{share:.2f} right")
        assert wrong == [] and share >= 0.95
    threads = {stutter["cause"]["thread"] for stutter in answer["stutters"]}
    assert runtime.loader_name in (None, *threads)


@pytest.mark.parametrize("name, env, words", [
    ("node16", {}, "Node 18"), ("dotnet", {"DOTNET_EnableDiagnostics": "0"}, ".NET 6")])
def test_what_cannot_be_followed_gives_native_stacks_and_says_so(framewhy, name, env, words):
    record(framewhy, *runtime_named(name, framewhy.cwd).command("Stress"), 5, env=env)
    frames = [frame for stack in stacks_at(framewhy, "fsync") for frame in stack[1:]]
    assert frames and not any(frame[1].endswith((".cs", ".cjs")) for frame in frames)
    assert sum(words in line for line in framewhy.json("explain", "out.fwy")["missing"]) == 1


def test_a_node_that_hides_some_lines_says_how_to_get_them(framewhy):
    record(framewhy, *runtime_named("node24", framewhy.cwd).command("Stress"), 5)
    assert "--no-maglev" in " ".join(framewhy.json("explain", "out.fwy")["missing"])
