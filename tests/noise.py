"""Measures, apart from framewhy, whether other programs disturbed a run."""

import ctypes
import os
import time
from contextlib import contextmanager
from pathlib import Path
from subprocess import TimeoutExpired
from unittest import SkipTest

# Of one core. An idle desktop takes a few hundredths, and /proc/stat counts in ticks.
MOST_CORES = 0.15


def machine_s():
    """The time that all cores have worked, or were taken from this virtual machine."""
    user, nice, system, _, _, _, _, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + stolen) / os.sysconf("SC_CLK_TCK")


def own_s():
    """The CPU time of this process and its children: those that ended, and the X server."""
    ticks = 0
    listings = Path("/proc/self/task").glob("*/children")  # Some kernels are built without them.
    for pid in " ".join(listing.read_text() for listing in listings).split():
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        ticks += sum(map(int, fields[11:15]))
    return sum(os.times()[:4]) + ticks / os.sysconf("SC_CLK_TCK")


def adopt_orphans():
    """Wine detaches the processes that it starts, which would then count as other programs."""
    set_child_subreaper = 36
    assert ctypes.CDLL(None).prctl(set_child_subreaper, 1, 0, 0, 0) == 0


class Noise:
    """From its making until each question."""

    def __init__(self):
        self.start_s, self.others_s = time.monotonic(), machine_s() - own_s()

    def complaint(self, most_cores=MOST_CORES):
        cores = (machine_s() - own_s() - self.others_s) / (time.monotonic() - self.start_s)
        return cores > most_cores and f"too busy to judge timings: others used {cores:.2f} cores"


@contextmanager
def needs_the_cores(noise=None):
    """Marks a test that fails when it is starved. It skips instead, if it was."""
    noise = noise or Noise()
    try:
        yield
    except (AssertionError, TimeoutExpired) as error:
        if complaint := noise.complaint():
            raise SkipTest(complaint) from error
        raise
