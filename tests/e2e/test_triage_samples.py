"""triage on real output of nvidia-smi, top and Isaac, against values worked out separately."""

import csv
import json
from collections import defaultdict

import pytest


def quantity(answer, path):
    kind, _, rest = path.partition(".")
    if kind == "alarm":
        return any(f["tag"] == rest and f["severity"] != "info" for f in answer["findings"])
    if kind == "kit":
        return any(f["tag"] == "kit-setting" and rest in f["message"] for f in answer["findings"])
    if path == "gpus.count":
        return len(answer["gpus"])
    for key in path.split("."):
        answer = answer[int(key) if key.isdigit() else key]
    return (",".join(sorted(answer)) or "none") if path.endswith(".throttle") else answer


def agrees(value, expected):
    if isinstance(value, bool):
        return expected == ("yes" if value else "no")
    if isinstance(value, (int, float)) and expected != "null":
        return value == pytest.approx(float(expected), rel=0.005, abs=0.05)
    return expected == ("null" if value is None else value)


def test_every_expected_value_holds(framewhy, samples):
    folder = samples / "triage"
    rows = defaultdict(list)
    with open(folder / "expected.tsv", encoding="utf-8") as table:
        for row in csv.DictReader(table, delimiter="\t"):
            rows[row["file"]].append((row["quantity"], row["value"]))
    wrong = []
    for files, checks in rows.items():
        done = framewhy.run("triage", "--json", *files.split(), cwd=folder, status=None)
        answer = {**json.loads(done.stdout or "{}"), "exit": done.returncode}
        for path, expected in checks:
            value = quantity(answer, path) if done.stdout or path == "exit" else done.stderr
            if not agrees(value, expected):
                wrong.append((files, path, expected, value))
    assert rows and not wrong


def test_explain_sends_each_sample_to_triage(framewhy, samples):
    files = [file for file in (samples / "triage").glob("*/*")
             if file.parent.name != "licences" and file.name != "no-header.csv"]
    errors = {file.name: framewhy.run("explain", file, status=2).stderr for file in files}
    assert files and not {name: text for name, text in errors.items() if "triage`" not in text}
