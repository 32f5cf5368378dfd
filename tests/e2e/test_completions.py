"""The completions, in the shells themselves, and the manual page."""

import os
import pty
import re
import select
import subprocess

import pytest

CASES = [
    ("framewhy expl", "explain"),
    ("framewhy explain x --targ", "--target-fps"),
    ("framewhy events x --sort st", "start"),
    ("framewhy explain --input-format mang", "mangohud"),
    ("framewhy nsight gputrace-stal", "gputrace-stalls"),
    ("framewhy nsight gputrace-stages --dep", "--depth"),
    ("framewhy explain my-cap", "my-capture.fwy"),
]


@pytest.fixture
def script(framewhy, tmp_path):
    def write(kind):
        (tmp_path / "my-capture.fwy").touch()
        path = tmp_path / f"framewhy.{kind}"
        path.write_text(framewhy.run("generate", kind).stdout)
        return path
    return write


def after_tab(shell, set_up, line, folder):
    """Types the line and a tab into an interactive shell, and returns what the line became."""
    pid, terminal = pty.fork()
    if not pid:
        os.chdir(folder)
        os.execvpe(shell[0], shell, {"PATH": os.environ["PATH"], "TERM": "dumb",
                                     "HOME": str(folder)})

    def read_until(pattern):
        seen = ""
        while not (match := re.search(pattern, seen)):
            assert select.select([terminal], [], [], 60)[0], seen
            seen += os.read(terminal, 4096).decode()
        return match

    try:
        os.write(terminal, f'{set_up}; framewhy() {{ echo "<""$*>"; }}; PS1=re\\ady\n'.encode())
        read_until("ready")
        os.write(terminal, f"{line}\t\n".encode())
        return read_until(r"<([a-z][^>]*)>")[1]
    finally:
        os.close(terminal)
        os.kill(pid, 9)
        os.waitpid(pid, 0)


@pytest.mark.parametrize("line, word", CASES)
def test_bash_completes(script, tmp_path, line, word):
    typed = after_tab(["bash", "--norc"], f"source {script('bash')}", line, tmp_path)
    assert typed.split()[-1] == word


@pytest.mark.parametrize("line, word", CASES)
def test_zsh_completes(script, tmp_path, line, word):
    set_up = f"autoload compinit; compinit -u -D; source {script('zsh')}"
    assert after_tab(["zsh", "-f"], set_up, line, tmp_path).split()[-1].rstrip("=") == word


@pytest.mark.parametrize("line, word", CASES)
def test_fish_completes(framewhy, script, tmp_path, line, word):
    done = subprocess.run(
        ["fish", "--no-config", "-c", f"source {script('fish')}; complete -C '{line}'"],
        capture_output=True, text=True, cwd=tmp_path, check=True,
        env={"PATH": f"{framewhy.path.parent}:{os.environ['PATH']}", "HOME": str(tmp_path)})
    assert done.stdout.split()[0] == word and not done.stderr


def test_the_manual_formats_cleanly_and_has_every_flag(framewhy, script):
    done = subprocess.run(["groff", "-k", "-man", "-Tascii", "-P-cbou", "-ww", script("man")],
                          capture_output=True, text=True, check=True)
    assert not done.stderr
    for command in (["run"], ["explain"], ["triage"], ["nsight", "gputrace-stages"]):
        for flag in re.findall(r"^  (?:-., )?(--[a-z-]+)", framewhy.run(*command, "--help").stdout,
                               re.MULTILINE):
            assert flag in done.stdout
