"""Mono and Node. tests/full/test_jit_runtimes.py has .NET, Java, other versions and live games."""

import shutil

import pytest

from jit_runtimes import AssemblyCases, JitCases, Mono, Node, check_places, record
from noise import needs_the_cores


class TestMono(JitCases, AssemblyCases):
    @pytest.fixture
    def runtime(self, tmp_path):
        return Mono(tmp_path)

    def test_an_engine_that_loads_mono_gets_lines(self, framewhy, programs):
        host = Mono(framewhy.cwd, (programs / "mono_host",))
        check_places(framewhy, host.command("Places"))


@pytest.mark.skipif(not shutil.which("node"), reason="`make test-browser` installs Node")
class TestNode(JitCases):
    @pytest.fixture
    def runtime(self, tmp_path):
        return Node(tmp_path)

    def test_functions_without_a_name_are_told_apart(self, framewhy, runtime):
        with needs_the_cores():
            record(framewhy, *runtime.command("Unnamed"))
            causes = framewhy.json("explain", "out.fwy", "--top", 0)["causes"]
            assert {"(anonymous, line 8)", "(anonymous, line 11)"} <= {
                cause["function"] for cause in causes}
