"""Fixtures shared by every end-to-end test."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

import scenarios
import schemas
from noise import adopt_orphans

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("FRAMEWHY_BUILD", ROOT / "build"))
WINDOWS = BUILD / "windows"
SAMPLES = Path(os.environ.get("FRAMEWHY_SAMPLES", ROOT.parent / "shared" / "samples"))


def pytest_configure():
    # A background job ignores Ctrl-C, and the programs under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.pop("DEBUGINFOD_URLS", None)


def pytest_collection_modifyitems(items):
    if scenarios.MODE:
        items[:] = [item for item in items if "scenario" in item.fixturenames]


class Framewhy:
    """Runs the real program, in the test's own folder."""

    def __init__(self, cwd):
        self.path = Path(os.environ.get("FRAMEWHY_PROGRAM", BUILD / "bin" / "framewhy"))
        self.cwd = cwd

    def run(self, *args, status=0, env=None, timeout=120, **options):
        """`env` adds to the environment. A `status` of None accepts any."""
        options.setdefault("cwd", self.cwd)
        if not isinstance(options.get("input"), bytes):
            options.update(encoding="utf-8", errors="replace")
        done = subprocess.run(
            [str(self.path), *map(str, args)], capture_output=True, timeout=timeout,
            env={**os.environ, **(env or {})}, **options)
        assert status in (None, done.returncode), f"exit {done.returncode}: {done.stderr}"
        return done

    def json(self, *args, **options):
        answer = json.loads(self.run(*args, "--json", **options).stdout)
        if args[0] != "nsight":
            schemas.check(args[0], answer)
        return answer


@pytest.fixture
def framewhy(tmp_path):
    return Framewhy(tmp_path)


@pytest.fixture(scope="module")
def module_framewhy(tmp_path_factory):
    """For fixtures that record once for a whole module."""
    return Framewhy(tmp_path_factory.mktemp("module"))


@pytest.fixture(scope="session")
def programs():
    """The folder of the programs built from tests/programs."""
    return BUILD / "tests" / "programs"


@pytest.fixture(scope="session")
def scenario(tmp_path_factory, programs, request):
    """Gives the saved run of a test program: see scenarios.py."""
    return scenarios.Scenarios(Framewhy(tmp_path_factory.mktemp("scenarios")), programs,
                               request.getfixturevalue)


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "tests" / "fixtures"


@pytest.fixture(scope="session")
def samples():
    """Real files from other tools, which are kept beside the checkout and not in it."""
    if not SAMPLES.is_dir():
        pytest.skip("no real files from other tools: FRAMEWHY_SAMPLES names their folder")
    return SAMPLES


@pytest.fixture(scope="session")
def display(tmp_path_factory):
    """Environment variables for drawing with Mesa's software drivers on a private X server."""
    read_end, write_end = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1280x720x24", "-nolisten", "tcp",
         "-noreset"], pass_fds=[write_end], stderr=subprocess.DEVNULL)
    os.close(write_end)
    with os.fdopen(read_end) as pipe:
        number = pipe.readline().strip()
    assert number, "Xvfb did not start"
    runtime = tmp_path_factory.mktemp("runtime")
    runtime.chmod(0o700)
    lavapipe = sorted(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
    yield {
        "DISPLAY": f":{number}",
        "XDG_RUNTIME_DIR": str(runtime),
        "LIBGL_ALWAYS_SOFTWARE": "1",
        "VK_ICD_FILENAMES": ":".join(map(str, lavapipe)),
        "MESA_SHADER_CACHE_DISABLE": "true",
        # One rendering thread leaves a core for the program on a two-core machine.
        "LP_NUM_THREADS": "1",
    }
    server.terminate()
    server.wait()


@pytest.fixture(scope="session")
def stand_in(display, programs):
    """`display`, with lavapipe made to act like a GPU: see tests/programs/stand_in/stand_in.h."""
    return {**display, "VK_ADD_LAYER_PATH": str(programs / "layers"),
            "VK_INSTANCE_LAYERS": "VK_LAYER_TEST_stand_in"}


@pytest.fixture(scope="session")
def wine(display):
    """A Wine of the build's own, so its processes are only the tests'."""
    env = {"DISPLAY": display["DISPLAY"], "WINEPREFIX": str(WINDOWS / "wine"), "WINEDEBUG": "-all",
           "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=d", "LC_ALL": "C.UTF-8",
           "WINEPATH": str(WINDOWS / "bin")}
    (WINDOWS / "wine").mkdir(exist_ok=True)
    adopt_orphans()
    quietly = {"env": {**os.environ, **env}, "stdout": subprocess.DEVNULL,
               "stderr": subprocess.DEVNULL, "timeout": 300}
    subprocess.run(["wineserver", "--persistent"], **quietly)
    subprocess.run(["wine", "wineboot"], check=True, **quietly)
    # Keeps the desktop's process alive, which otherwise starts anew for each test.
    desktop = subprocess.Popen(["wine", "notepad"], env=quietly["env"], stderr=subprocess.DEVNULL)
    yield env
    subprocess.run(["wineserver", "--kill"], **quietly)
    desktop.wait(30)
