"""Writes GPU Trace exports in the layout that Nsight Graphics uses, for tests and benchmarks."""

import json
import math
import random
from dataclasses import dataclass, field

PEAK = ".avg.pct_of_peak_sustained_elapsed"
UNITS = {
    "sm": "sm", "l1tex": "l1tex", "l2": "lts", "dram": "dramc", "pcie": "pcie", "crop": "crop",
    "zrop": "zrop", "raster": "raster", "prop": "prop", "vaf": "vaf", "pda": "pda", "pes": "pes",
}
METRICS = {key: f"X.Triage.{unit}__throughput{PEAK}" for key, unit in UNITS.items()} | {
    "active": f"FE_A.Triage.gr__cycles_active{PEAK}",
    "copy": f"gpu__engine_cycles_active_any_syncce{PEAK}",
    "sync": f"gr__compute_cycles_active_queue_sync{PEAK}",
    "async": f"gr__compute_cycles_active_queue_async{PEAK}",
    "instructions": f"sm__inst_executed_realtime{PEAK}",
    "ps": f"tpc__warps_active_shader_ps_realtime{PEAK}",
    "vtg": f"tpc__warps_active_shader_vtg_realtime{PEAK}",
    "cs": f"tpc__warps_active_shader_cs_realtime{PEAK}",
    "empty": f"tpc__warps_inactive_sm_active_realtime{PEAK}",
    "l1_hits": "SM_B.Triage.l1tex__t_sector_hit_rate.pct",
    "l2_hits": "lts__average_t_sector_hit_rate_realtime.pct",
    "pixels": "prop__input_pixels_type_3d_realtime.sum",
    "written": "prop__prop2crop_pixels_realtime.sum",
    "tested": "prop__prop2zrop_pixels_realtime.sum",
    "passed": "prop__prop2zrop_pixels_op_passed_realtime.sum",
    "zcull": "raster__zcull_input_samples_realtime.sum",
    "accepted": "raster__zcull_input_samples_op_accepted_realtime.sum",
    "crop_writes": f"crop__write_throughput{PEAK}",
    "zrop_writes": f"zrop__write_throughput{PEAK}",
    "prims": "pda__input_prims_realtime.sum",
    "draws": "fe__draw_count.sum",
    "dispatches": "gr__dispatch_count.sum",
    "clock": "gpc__cycles_elapsed.avg.per_second",
}


@dataclass
class Marker:
    """`ms`, and each metric's value, is one number for every frame or a list."""

    name: str
    ms: object
    metrics: dict = field(default_factory=dict)
    children: list = field(default_factory=list)


def per_frame(values, frames):
    return values if isinstance(values, list) else [values] * frames


def cells(values, frames=1):
    return "".join(f"\t{value:g}" for value in per_frame(values, frames))


def walk(markers, names=()):
    """Each marker with the names of its path, in the order of the tables."""
    for marker in markers:
        yield (*names, marker.name), marker
        yield from walk(marker.children, (*names, marker.name))


def write_bundle(folder, frames, metrics=None, markers=(), settings=None, tables="BASE"):
    """Returns the trace's path. Metrics are keys of METRICS or full names; a marker takes the whole
    frame's value for those that it does not give."""
    metrics = metrics or {}
    count = len(frames) or 1
    names = [METRICS.get(key, key) for key in metrics]
    events = "event_text" + "\ttime_ms" * count + "\n"
    regimes = "flattened_event_name" + "".join(f"\t{name}" * count for name in names) + "\n"
    for path, marker in walk(markers):
        events += " " * 8 * (len(path) - 1) + marker.name + cells(marker.ms, count) + "\n"
        values = (metrics | marker.metrics).values()
        regimes += "/".join(path) + "".join(cells(value, count) for value in values) + "\n"
    texts = {
        "FRAME": "GPU frame time" + cells(frames) if frames else "",
        "GPUTRACE_FRAME": "".join(f"{name}{cells(value, count)}\n"
                                  for name, value in zip(names, metrics.values())),
        "D3DPERF_EVENTS": events,
        "GPUTRACE_REGIMES": regimes,
        "REPRO_INFO": "".join(f"{key}\t{value}\n" for key, value in (settings or {}).items()),
    }
    (folder / tables).mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / tables / f"{name}.xls").write_bytes(text.encode())
    trace = folder / "game.ngfx-gputrace"
    trace.write_bytes(b"WRPV\0\0\0\1")
    return trace


def write_game(folder, **options):
    """Two frames of 10 and 30 ms, in which Lighting takes half and GBuffer a quarter."""
    quiet = {key: 10 for key in METRICS} | {"active": 98, "l1_hits": 95, "l2_hits": 90, "sync": 0,
                                            "async": 0, "copy": 1, "pixels": 4000, "clock": 1500}
    markers = [Marker("Frame", [10, 30], children=[
        Marker("GBuffer", [2.5, 7.5], {"crop": 88, "prims": [100, 300]}, [
            Marker("GBuffer.Terrain", [1.5, 4.5], {"prims": 150}),
            Marker("Props", [0.25, 0.75], {"sm": 20, "prims": 10}),
            Marker("Props", [0.75, 2.25], {"sm": 40, "prims": 30})]),
        Marker("Lighting", [5, 15], {"sm": [70, 90]}, [
            Marker("Fog", [4, 12], {"sm": 95}), Marker("Props", [1, 3], {"sm": 5})]),
        Marker("Post", [2, 6], {"dram": 84, "l1_hits": 60})])]
    return write_bundle(folder, [10, 30], quiet | {"sm": [40, 60]}, markers, **options)


def write_large_bundle(folder, megabytes, frames=40, metric_count=146):
    """Frame/StageN/BatchN/Draw.MeshN, with cells as varied as a real export's."""
    rng = random.Random(7)
    names = [*METRICS.values()]
    names += [f"unit__other{i}{rng.choice([PEAK, PEAK, '.sum'])}"
              for i in range(metric_count - len(names))]
    levels = [0 if rng.random() < 0.17 and i >= len(UNITS) else
              10 ** rng.uniform(1, 8) if name.endswith(".sum") else 90 * rng.random() ** 3
              for i, name in enumerate(names)]
    rows = [[[level * rng.uniform(0.9, 1.1) for _ in range(frames)] for level in levels]
            for _ in range(16)]
    for values in rows[0]:
        values[frames // 2] = math.nan
    texts = ["".join(map(cells, row)).encode() + b"\n" for row in rows]
    batches = max(1, round(megabytes * 1e6 / len(texts[1]) / 8 / 13))
    trace = write_bundle(folder, [12.0] * frames, dict(zip(names, rows[1])))
    with (open(folder / "BASE/D3DPERF_EVENTS.xls", "a") as events,
          open(folder / "BASE/GPUTRACE_REGIMES.xls", "ab") as regimes):
        def add(ms, *path):
            times = [ms * rng.uniform(0.95, 1.05) for _ in range(frames)]
            events.write(" " * 8 * (len(path) - 1) + path[-1] + cells(times) + "\n")
            regimes.write("/".join(path).encode() + rng.choice(texts))

        add(12, "Frame")
        for stage in range(8):
            ms = (stage + 1) / 3
            add(ms, "Frame", f"Stage{stage}")
            for batch in range(batches):
                path = "Frame", f"Stage{stage}", f"Batch{batch}"
                add(ms / batches, *path)
                for leaf in range(12):
                    add(ms / batches / 12, *path, f"Draw.Mesh{batch * 12 + leaf}")
    return trace


def ask(framewhy, *args, **options):
    return json.loads(framewhy.run("nsight", *args, **options).stdout)


def summarise(framewhy, trace):
    """The three files that `gputrace` writes, by kind."""
    assert framewhy.run("nsight", "gputrace", trace).stdout == ""
    return {kind: json.loads(trace.with_suffix(f".gputrace.{kind}.json").read_text())
            for kind in ("summary", "stages", "actions")}
