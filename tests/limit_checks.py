"""What holds at every limit of docs/limits.md."""

import os
import subprocess
import tempfile

MIB = 2**20


def measured(framewhy, *args):
    """The exit status, stdout and stderr of a run that took seconds and under 2 GB."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        with subprocess.Popen([framewhy.path, *map(str, args)], cwd=framewhy.cwd, stdout=out,
                              stderr=errors) as child:
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        assert usage.ru_utime + usage.ru_stime < 30 and usage.ru_maxrss * 1024 < 2e9
        out.seek(0)
        errors.seek(0)
        return child.returncode, out.read().decode(), errors.read().decode()


def expect_read(framewhy, command, path, *flags):
    status, output, errors = measured(framewhy, *command.split(), path, *flags)
    assert status == 0, errors
    return output


def expect_refused(framewhy, command, path, cause, *flags, named=None):
    status, output, errors = measured(framewhy, *command.split(), path, *flags)
    assert (status, output) == (2, ""), errors
    assert (named or path.name) in errors and cause in errors and len(errors) < 2000
