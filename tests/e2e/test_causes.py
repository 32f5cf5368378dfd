"""Faults planted in real programs are traced to the code that planted them.

Other programs can take the cores during any one frame, and `preempted` is then the right answer. So
a fault that was not found is planted again, twice at most; tests/full/test_accuracy.py counts
first attempts. An attempt that blames other code fails the test.
"""

import time

import pytest

from planted import ENGINE, FRAME_LOOP, plant, scenes

ATTEMPTS = 3


@pytest.fixture(scope="module")
def verdicts(module_framewhy, programs, display, stand_in):
    known = {}

    def of(api, fault):
        if (api, fault) not in known:
            [scene] = [scene for scene in scenes(api) if fault in scene[1]]
            judged = list(attempts(*scene))
            for name in scene[1]:
                known.setdefault((api, name), [one for one in judged if one.fault == name])
        return known[api, fault]

    def attempts(program, faults, layer):
        env = {**stand_in, **layer} if layer else display
        for seed in range(ATTEMPTS):
            if faults:
                judged, _ = plant(module_framewhy, programs / program, faults, seed, env)
                faults = [verdict.fault for verdict in judged if verdict.outcome != "found"]
                yield from judged

    of.forget = lambda api, fault: known.pop((api, fault))
    return of


@pytest.mark.parametrize("api, fault", [
    (api, fault) for api in ("gl", "vulkan") for fault in {**FRAME_LOOP, **ENGINE}
    if (api, fault) != ("vulkan", "first-draw")])
def test_a_planted_fault_is_named_with_its_frame_thread_and_code(verdicts, api, fault):
    outcomes = [verdict.outcome for verdict in verdicts(api, fault)]
    report = "\n".join(map(str, verdicts(api, fault)))
    if "wrong" in outcomes or outcomes[-1] != "found":
        verdicts.forget(api, fault)
        pytest.fail(report)


def share_of_a_core():
    wall, cpu = time.monotonic(), time.process_time()
    while time.monotonic() < wall + 0.5:
        pass
    return (time.process_time() - cpu) / (time.monotonic() - wall)


def bound_of(framewhy, program, mode, env, expected):
    for attempt in range(ATTEMPTS):
        framewhy.run("run", "--quiet", "-o", f"{attempt}.fwy", "--", program, mode, 50, env=env)
        answer = framewhy.json("explain", f"{attempt}.fwy")
        if answer["bound"]["kind"] == expected:
            break
    if answer["bound"]["kind"] != expected and share_of_a_core() < 0.6:
        pytest.skip("other programs hold the cores, which changes the bound itself")
    assert answer["bound"]["kind"] == expected, answer["bound"]
    return answer


@pytest.mark.parametrize("api", ["gl", "vulkan"])
@pytest.mark.parametrize("mode, kind, named", [
    ("cpu", "cpu", "animate_crowd"), ("gpu", "gpu", "Scene"), ("io", "io", "at planted/work.c:"),
    ("limiter", "capped", "clock_nanosleep at planted/steady.c:")])
def test_the_bound_names_what_holds_every_frame_back(framewhy, programs, display, api, mode, kind,
                                                     named):
    answer = bound_of(framewhy, programs / f"steady_{api}", mode, display, kind)
    assert named in answer["bound"]["reason"]


def test_a_limiter_that_spins_is_a_cap_and_not_cpu_work(framewhy, programs, display):
    bound_of(framewhy, programs / "steady_gl", "spin-limiter", display, "capped")


@pytest.mark.parametrize("blocks_in", ["acquire", "present"])
def test_vsync_is_a_cap_wherever_the_driver_blocks(framewhy, programs, stand_in, blocks_in):
    env = {**stand_in, "STAND_IN_BLOCK": blocks_in, "STAND_IN_GPU_MS": "3"}
    answer = bound_of(framewhy, programs / "steady_vulkan", "light", env, "capped")
    assert answer["frames"]["median_ms"] == pytest.approx(1000 / 60, rel=0.05)


@pytest.mark.parametrize("hz", ["0", "60"])
def test_a_slow_gpu_that_runs_frames_behind_is_the_bound(framewhy, programs, stand_in, hz):
    env = {**stand_in, "STAND_IN_HZ": hz, "STAND_IN_GPU_MS": "22"}
    bound_of(framewhy, programs / "steady_vulkan", "light", env, "gpu")


def test_under_vsync_a_gpu_spike_is_traced_to_the_frame_that_submitted_it(framewhy, programs,
                                                                          stand_in):
    judged, _ = plant(framewhy, programs / "planted_vulkan", ["gpu-work"] * ATTEMPTS, 1, stand_in)
    outcomes = [verdict.outcome for verdict in judged]
    assert "found" in outcomes and "wrong" not in outcomes, "\n".join(map(str, judged))


def test_a_compile_on_a_drivers_own_thread_is_traced_to_the_draw_that_caused_it(
        framewhy, programs, display):
    judged, _ = plant(framewhy, programs / "planted_gl", ["first-draw"] * ATTEMPTS, 1,
                      {**display, "mesa_glthread": "true"})
    outcomes = [verdict.outcome for verdict in judged]
    assert "found" in outcomes and "wrong" not in outcomes, "\n".join(map(str, judged))
