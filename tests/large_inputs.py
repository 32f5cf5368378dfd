"""Inputs that are large in one way each. A shape writes one to a path, given how large."""

import json

import frame_logs
from gputrace_bundles import Marker, write_bundle
from traces import chrome_builder
from traces.chrome_builder import loop, thread_name, zone
from traces.nsys_builder import MS, US
from traces.nsys_scenes import PID, game

SHAPES = {}
TRACY_HEADER = "name,src_file,src_line,ns_since_start,exec_time_ns,thread\n"


def shape(usual):
    """`usual` is what a large real file has."""
    def register(write):
        SHAPES[write.__name__] = write, usual
        return write
    return register


def word(number):
    """Names that differ in letters, since those that differ only in digits are summed as one."""
    return "".join(chr(ord("a") + int(digit)) for digit in str(number))


def frames(count=40, **options):
    """Of 10 ms. Every tenth takes 20 ms more."""
    return loop(lambda frame: [("Work", 10 if frame % 10 else 30)], count, **options)


def trace(path, events):
    return chrome_builder.write(path, [thread_name("Main", 1), *events])


def kernel(name, start, length, number, stream=7):
    link = {"args": {"correlation": number + 1}}
    return [zone("cudaLaunchKernel", start, length / 4, cat="cuda_runtime", **link),
            zone(name, start + length / 2, length / 2, pid=0, tid=stream, cat="kernel", **link)]


def log(path, rows):
    path.write_text(frame_logs.text(rows))
    return path


@shape(3000)
def trace_frames(path, count):
    return trace(path, frames(count))


@shape(1000)
def trace_threads(path, count):
    """Short-lived ones, so a longer run has more of them."""
    return trace(path, frames(count) + [zone("Job", 12 * i, 5, tid=2 + i) for i in range(count)])


@shape(1000)
def trace_threads_at_once(path, count):
    return trace(path, frames() + [zone("Job", 80 + j * 25, 24, tid=2 + i)
                                   for i in range(count) for j in range(3)])


@shape(300)
def trace_processes(path, count):
    return trace(path, [event for i in range(count) for event in frames(12, pid=7 + i)])


@shape(5000)
def trace_zone_names(path, count):
    return trace(path, loop(lambda frame: [(word(frame * 10 + i), 1 if frame % 10 else 3)
                                           for i in range(10)], count // 10))


@shape(500)
def trace_repeating_zones(path, count):
    """Each could be the frame."""
    return trace(path, loop(lambda frame: [(word(i), 0.1 if frame % 5 else 0.2)
                                           for i in range(count)], 12))


@shape(5000)
def trace_zones_in_a_stutter(path, count):
    return trace(path, loop(lambda frame: [(word(i % 500), 0.01) for i in range(count)]
                            if frame == 20 else [("Work", 10)]))


@shape(400)
def trace_nesting(path, depth):
    events = frames(12)
    return trace(path, events + [
        zone(word(level), outer["ts"] / 1000 + level / 1000, outer["dur"] / 1000 - level / 500)
        for outer in events[::2] for level in range(1, depth)])


@shape(1000)
def trace_long_zones(path, count):
    """As many as frames, on other threads, each lasting to the end."""
    return trace(path, frames(count) + [zone("Asset", 12 * i, 12 * (count - i), tid=2 + i % 8)
                                        for i in range(count)])


@shape(3000)
def trace_counters(path, count):
    return trace(path, frames() + [
        {"name": word(i), "ph": "C", "pid": 7, "ts": i, "args": {"value": i}}
        for i in range(count)])


@shape(2000)
def trace_passes(path, count):
    return trace(path, frames() + [event for i in range(count)
                                   for event in kernel(word(i), 400 * i / count, 400 / count, i)])


@shape(500)
def trace_queues(path, count):
    return trace(path, frames() + [event for i in range(count) for event in kernel(
        word(i), 400 * i / count, 400 / count, i, stream=i)])


@shape(5000)
def tracy_zones(path, count):
    path.write_text(TRACY_HEADER + "".join(
        f"Tick,main.cpp,8,{i * 10 * MS},{9 * MS},1\n{word(i)},a.cpp,{i},{i * 10 * MS + MS},{MS},1\n"
        for i in range(count)))
    return path


def export(path, count, in_frame):
    """An Nsight Systems export. `in_frame` adds to a frame, given its number, start and length."""
    out, main = game()
    now = 1000 * MS
    for frame in range(count):
        length = (30 if frame % 10 == 5 else 9) * MS
        in_frame(out, main, frame, now, length)
        now = out.call("VULKAN_API", main, "vkQueuePresentKHR", now + length, MS)
    path.unlink(missing_ok=True)
    return out.write(path)


def stack_of(number, depth=4):
    return [(word(number * depth + level), "/opt/game/game") for level in range(depth)]


@shape(2000)
def nsys_stacks(path, count):
    def in_frame(out, main, frame, start, length):
        for i in range(5):
            out.sample(main, start + i * length // 5, stack_of(frame * 5 + i))
    return export(path, count // 5, in_frame)


@shape(100)
def nsys_stack_depth(path, depth):
    def in_frame(out, main, frame, start, length):
        for time in range(start, start + length, 3 * MS):
            out.sample(main, time, stack_of(frame % 3, depth))
    return export(path, 20, in_frame)


@shape(1000)
def nsys_syncs(path, count):
    def in_frame(out, main, frame, start, length):
        step = length * 40 // count
        for i in range(count // 40):
            link = frame * count + i + 1
            launched = out.cuda(main, "cudaLaunchKernel", start + i * step, step // 4, link)
            out.kernel(main, word(i), launched, step // 2, link)
            out.cuda(main, "cudaStreamSynchronize", launched, step // 2 + 100)
    return export(path, 40, in_frame)


@shape(300)
def nsys_waiting_threads(path, count):
    def in_frame(out, main, frame, start, length):
        out.call("OSRT_API", main, "pthread_cond_wait", start, length)
        for i in range(count):
            thread = main + 1 + i if frame else out.thread(PID, PID + 1 + i, word(i))
            name = "pthread_cond_wait" if i % 2 else "read"
            out.call("OSRT_API", thread, name, start, length - US - i)
    return export(path, 20, in_frame)


@shape(20000)
def log_stutters(path, count):
    return log(path, frame_logs.presentmon_2([10.0 if i % 4 else 30.0 for i in range(count)]))


@shape(20000)
def log_stretches(path, count):
    return log(path, frame_logs.mangohud([2.0 if i % 100 < 85 else 9.0 for i in range(count)]))


@shape(1500)
def log_swap_chains(path, count):
    return log(path, frame_logs.presentmon_1(
        [10.0] * 5 * count, SwapChainAddress=[hex(i // 5 + 1) for i in range(5 * count)],
        ProcessID=[i // 10 + 1 for i in range(5 * count)],
        Application=[word(i // 10) for i in range(5 * count)]))


@shape(2000)
def log_columns(path, count):
    columns = {f"CPUCoreUtil%[{i}]" if i % 2 else f"GPU{i}Clk(MHz)": 5 for i in range(count)}
    return log(path, frame_logs.frameview([10.0] * 20, **columns))


@shape(2000)
def capframex_runs(path, count):
    path.write_text(frame_logs.capframex(*[[10.0, 11.0, 30.0]] * count))
    return path


@shape(2000)
def gputrace_markers(path, count):
    markers = [Marker(word(i), 10 / count, children=[Marker("Draw", 5 / count)])
               for i in range(count)]
    return write_bundle(path.with_suffix(".d"), [10, 10], {"sm": 50, "active": 90}, markers)


@shape(1000)
def gputrace_metrics(path, count):
    metrics = {f"{word(i)}__throughput.avg.pct_of_peak_sustained_elapsed": 5 for i in range(count)}
    return write_bundle(path.with_suffix(".d"), [10, 10], metrics, [Marker("Scene", 9)])


@shape(100)
def triage_gpus(path, count):
    path.write_text("index, name, utilization.gpu [%], memory.used [MiB], memory.total [MiB], "
                    "temperature.gpu\n" + "".join(
                        f"{i % count}, {word(i % count)}, 95 %, 23900 MiB, 24000 MiB, 95\n"
                        for i in range(count * 20)))
    return path


@shape(3000)
def triage_threads(path, count):
    path.write_text(
        "top - 09:12:01 up 2 days,  1 user,  load average: 1.10, 1.00, 0.90\n"
        f"Threads: {count} total,   1 running\n\n"
        "    PID USER      PR  NI    VIRT    RES    SHR S  %CPU  %MEM     TIME+ COMMAND\n"
        + "".join(f"{4000 + i:7} ann       20   0   30.0g   4.0g   1.0g R   9.5  12.5   3:10.00 "
                  f"{word(i)}\n" for i in range(count)))
    return path


@shape(3000)
def triage_gpu_processes(path, count):
    path.write_text("# gpu        pid  type    sm   mem   enc   dec    fb   command\n" + "".join(
        f"    0    {4000 + i:7}     C     6     2     -     -  1000   {word(i)}\n"
        for i in range(count)))
    return path


@shape(3000)
def triage_measurements(path, count):
    path.write_text(json.dumps({"benchmark": {
        "workflow_name": "warehouse", "Mean FPS": 50.0,
        **{f"Mean {word(i)} Frametime": 1.5 for i in range(count)}}}))
    return path


@shape(3000)
def triage_settings(path, count):
    others = "".join(f"rtx.{word(i)}.enabled = true\n" for i in range(count))
    path.write_text(f"[settings]\n{others}physics.updateToUsd = true\n")
    return path
