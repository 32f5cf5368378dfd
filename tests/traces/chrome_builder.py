"""Builds Chrome traces. Times are given in milliseconds."""
import json


def zone(name, start, length, tid=1, pid=7, **more):
    return {"name": name, "ph": "X", "pid": pid, "tid": tid, "ts": round(start * 1000, 3),
            "dur": round(length * 1000, 3), **more}


def thread_name(name, tid, pid=7):
    return {"name": "thread_name", "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}


def loop(parts_of, frames=40, name="Frame", start=0, **track):
    """Frames back to back. `parts_of(frame)` lists the (name, length) in each, counted from 1."""
    events = []
    for frame in range(1, frames + 1):
        begun = start
        for part, length in parts_of(frame):
            events.append(zone(part, start, length, **track))
            start += length
        events.append(zone(name.format(frame), begun, start - begun, **track))
    return events


def game(**options):
    """10 ms frames, but for the 20th, in which Physics takes 30 ms more."""
    return loop(lambda frame: [("Physics", 34 if frame == 20 else 4), ("Draw", 6)], **options)


def as_edges(events):
    """The same zones as B and E events, for zones that were written children first."""
    edges = [(event["ts"] + event["dur"], 0, order, "E", event)
             for order, event in enumerate(events)]
    edges += [(event["ts"], 1, -order, "B", event) for order, event in enumerate(events)]
    return [{"name": event["name"], "ph": phase, "pid": event["pid"], "tid": event["tid"], "ts": ts}
            for ts, _, _, phase, event in sorted(edges)]


def write(path, events):
    path.write_text(events if isinstance(events, str) else json.dumps(events), encoding="utf-8")
    return path
