"""A made-up install of Nsight Graphics, of stand-ins that follow a script (programs/nsight)."""

import json
import os
import shutil
import subprocess
import time
from tempfile import TemporaryFile

NGFX_FLAGS = """activity platform project hostname exe dir args env attach-pid output-dir verbose
no-timeout launch-detached wait-frames wait-seconds wait-hotkey enable-vksc frame-index frame-count
hotkey-capture non-portable start-after-frames start-after-submits start-after-ms start-after-hotkey
start-with-ngfx-sdk start-on-replay-begin limit-to-frames limit-to-submits stop-with-ngfx-sdk
max-duration-ms allocated-timestamps architecture metric-set-name metric-set-id set-gpu-clocks
time-every-action multi-pass-metrics hes-enabled disable-nvtx-ranges auto-export""".split()
HELP = {
    "ngfx--version": "NVIDIA (R) Nsight Graphics\nVersion: 2026.3.1.0 (build 1)\n",
    "ngfx--help-all": "General Options:\n" + "".join(f"  --{f} arg    Text\n" for f in NGFX_FLAGS),
    "ngfx-capture--help": "  -e,--exe TEXT\n  --no-hud\n  --no-compression\n  --non-portable\n",
    "ngfx-replay--help": "  -n,--loop-count INT\n  --perf-report-dir TEXT\n  --metadata-logs\n",
}


def wait_for(condition, seconds=30):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.02)
    return value


class Lab:
    """Runs `framewhy nsight` in a folder with the stand-ins. Subclassed for Wine."""

    suffix = ""
    launcher = ()
    platform = "Linux (x86_64)"
    crash = 139
    patience_s = 1.5  # In which a tool and its game have surely started.

    def __init__(self, folder, program, stand_ins, environment):
        self.folder, self.program, self.stand_ins = folder, program, stand_ins
        self.script, self.install = folder / "script", folder / "Nsight Gráfica"
        self.started = []
        self.install_at(self.install)
        self.env = {**os.environ, **environment, **{name: self.path(value) for name, value in {
            "NSIGHT_GRAPHICS_DIR": self.install, "FAKE_NGFX_SCRIPT": self.script,
            "FAKE_GAME_FOLDER": folder, "XDG_CACHE_HOME": folder / "cache"}.items()}}
        self.env.pop("XDG_DATA_DIRS", None)
        for name, text in HELP.items():
            self.put(f"print/{name}", text)

    def path(self, path):
        """As the programs spell it."""
        return str(path)

    def copy_program(self, stand_in, path):
        path = path.with_name(path.name + self.suffix)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(self.stand_ins / f"nsight_{stand_in}{self.suffix}", path)
        return path

    def install_at(self, folder):
        for tool in "ngfx", "ngfx-capture", "ngfx-replay":
            self.copy_program("tool", folder / tool)

    def put(self, name, text=""):
        (self.script / name).parent.mkdir(parents=True, exist_ok=True)
        (self.script / name).write_text(text)

    def start(self, program, *args, **options):
        command = [*self.launcher, str(program),
                   *(self.path(arg) if isinstance(arg, os.PathLike) else str(arg) for arg in args)]
        self.started.append(subprocess.Popen(command, cwd=self.folder, env=self.env,
                                             encoding="utf-8", **options))
        return self.started[-1]

    def begin(self, *args):
        return self.start(self.program, "nsight", *args, stdout=subprocess.PIPE,
                          stderr=subprocess.PIPE)

    def run(self, *args, status=0):
        # Not pipes, which a game that is left running would hold open.
        with TemporaryFile("w+") as out, TemporaryFile("w+") as err:
            child = self.start(self.program, "nsight", *args, stdout=out, stderr=err)
            child.wait(60)
            out.seek(0)
            err.seek(0)
            output, errors = out.read(), err.read()
        assert child.returncode == status, errors
        return subprocess.CompletedProcess(args, status, output, errors)

    def ask(self, *args, status=0):
        return json.loads(self.run(*args, status=status).stdout)

    def calls(self, with_help=False):
        log = self.script / "calls.jsonl"
        calls = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [call for call in calls
                if with_help or not {"--help", "--help-all", "--version"} & {*call["args"]}]

    def game(self, name):
        return self.copy_program("game", self.folder / name)

    def pid_of(self, game):
        sign = self.folder / f"{game.name}.alive"
        return int(wait_for(lambda: sign.exists() and sign.read_text()))

    def has_ended(self, game):
        """A running game writes its file again within 10 ms."""
        sign = self.folder / f"{game.name}.alive"
        sign.unlink()
        time.sleep(0.3)
        return not sign.exists()

    def is_running(self, game):
        (self.folder / f"{game.name}.alive").unlink(missing_ok=True)
        return bool(self.pid_of(game))

    def keys_of(self, game):
        log = self.folder / f"{game.name}.keys"
        return wait_for(lambda: log.exists() and log.read_text()).split()

    def have_the_tool_start(self, game, until=None):
        """The tool goes on once the game runs, or once the file `until` exists."""
        self.put("start")
        self.put("wait", self.path(self.folder / (until or f"{game.name}.alive")))

    def close(self):
        (self.folder / "stop").touch()
        for child in self.started:
            try:
                child.communicate(timeout=5)
            except subprocess.TimeoutExpired:
                child.kill()
