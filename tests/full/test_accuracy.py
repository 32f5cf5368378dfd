"""How often planted faults are found at the first attempt. docs/accuracy.md has the method.

ACCURACY_SEEDS=N..M picks the seeds, and `pytest -s` shows the figures.
"""

import ctypes
import errno
import os
import platform
import struct
from collections import Counter

from planted import TRUTHS, plant, scenes, scenes_under_vsync

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241}[platform.machine()]


def deny_perf_events():
    """As Debian and Ubuntu do to ordinary users. Runs in the child, before framewhy starts."""
    load_call_number, jump_if_equal, answer, with_errno, allow = 0x20, 0x15, 6, 0x50000, 0x7fff0000
    no_new_privileges, set_seccomp, filter_mode = 38, 22, 2
    steps = [(load_call_number, 0, 0, 0), (jump_if_equal, 0, 1, PERF_EVENT_OPEN),
             (answer, 0, 0, with_errno | errno.EACCES), (answer, 0, 0, allow)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(no_new_privileges, 1, 0, 0, 0)
    libc.prctl(set_seccomp, filter_mode, struct.pack("HP", len(steps), ctypes.addressof(code)))
    assert libc.syscall(PERF_EVENT_OPEN, 0, 0, 0, 0, 0) < 0 and ctypes.get_errno() == errno.EACCES


def describe(verdicts, strays):
    lines = [f"{'all':16} {dict(Counter(one.outcome for one in verdicts))}"]
    lines += [f"{fault:16} {dict(Counter(one.outcome for one in verdicts if one.fault == fault))}"
              for fault in TRUTHS]
    lines += [str(one) for one in verdicts if one.outcome != "found"]
    causes = Counter((one["cause"]["kind"], one["cause"]["function"]) for one in strays)
    return "\n".join([*lines, f"stutters in frames without a fault: {dict(causes)}"])


def test_nearly_every_planted_fault_is_found_and_none_is_blamed_on_other_code(
        framewhy, programs, display, stand_in):
    first, last = map(int, os.environ.get("ACCURACY_SEEDS", "1..3").split(".."))
    verdicts, strays = [], []
    for seed in range(first, last + 1):
        for program, faults, layer in scenes("gl") + scenes("vulkan") + scenes_under_vsync(seed):
            env = {**stand_in, **layer} if layer else display
            judged, others = plant(framewhy, programs / program, faults, seed, env,
                                   preexec_fn=deny_perf_events if seed % 2 else None)
            verdicts += judged
            strays += others
    print(describe(verdicts, strays))
    outcomes = Counter(verdict.outcome for verdict in verdicts)
    assert outcomes["found"] >= 0.95 * len(verdicts) and not outcomes["wrong"]
