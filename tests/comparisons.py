"""Runs to compare, written as files."""

import itertools

import frame_logs

_names = itertools.count()
HOSTILE = "<script>alert(1)</script> | [x](http://e.x) *b* @all \x1b[31m ]]> & \"q\" \uffff"


def log(framewhy, times, writer=frame_logs.presentmon_2, **columns):
    path = framewhy.cwd / f"run-{next(_names)}.csv"
    path.write_text(frame_logs.text(writer(times, **columns)), encoding="utf-8")
    return path.name


def steady(usual_ms, seed=1, count=600):
    """Rises by 3% over the run, so that it passes for no cap."""
    return [round(ms * (0.985 + 0.03 * i / count), 3)
            for i, ms in enumerate(frame_logs.jittery(count, usual_ms, seed))]


def with_stutters(times, every, ms):
    return [ms if i % every == every // 2 else usual for i, usual in enumerate(times)]


def logs(framewhy, *levels_ms):
    return [log(framewhy, steady(ms, seed=next(_names))) for ms in levels_ms]
