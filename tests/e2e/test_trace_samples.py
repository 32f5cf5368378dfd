"""Every row of the real traces' expected.tsv holds."""
import csv
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import SAMPLES

TABLE = SAMPLES / "traces" / "expected.tsv"
ROWS = list(csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t",
                           quoting=csv.QUOTE_NONE)) if TABLE.exists() else []


@pytest.fixture(scope="module")
def locate(samples, tmp_path_factory):
    """The path of a row's file. One that a tool makes is made once."""
    def path_of(name):
        if not name.endswith(" OUT.sqlite"):
            return samples / "traces" / name
        made = tmp_path_factory.getbasetemp() / "case-study.sqlite"
        if not made.exists():
            subprocess.run([sys.executable, samples / "traces" / name.split()[0], made], check=True)
        return made
    return path_of


def pick(value, path):
    """Follows a path such as stutters.0.frame or calls[name=X].count."""
    for key, field, wanted in re.findall(r"([^.\[]+)(?:\[(\w+)=([^\]]*)\])?", path):
        if key.isdigit():
            value = value[int(key)]
        elif isinstance(value, list):
            value = [item[key] for item in value]
        else:
            value = value[key]
        if field:
            value, = (item for item in value if str(item[field]) == wanted)
    return value


def quantity_of(answer, quantity):
    total = re.fullmatch(r"(count|sum)\((.*)\)", quantity)
    if total:
        return {"count": len, "sum": sum}[total[1]](pick(answer, total[2]))
    return pick(answer, quantity)


@pytest.mark.parametrize("row", ROWS,
                         ids=[f"{Path(row['file']).name} {row['quantity']}" for row in ROWS])
def test_expected_value_holds(framewhy, locate, row):
    command, *flags = shlex.split(row["flags"])
    path, quantity, expected = locate(row["file"]), row["quantity"], row["value"]
    if quantity == "exit status":
        framewhy.run(command, path, *flags, status=int(expected))
        return
    answer = framewhy.json(command, path, *flags)
    if expected.startswith("as for "):
        other = framewhy.json(command, path.with_name(expected.split()[-1]), *flags)
        for key in quantity.split(", "):
            assert answer[key] == other[key]
    elif quantity.startswith("events as name:microseconds"):
        found = [f"{event['name']}:{event['ms'] * 1000:g}" for event in answer["events"]]
        assert sorted(found) == sorted(expected.split())
    elif expected.startswith("~"):
        assert expected[1:] in str(quantity_of(answer, quantity))
    elif re.fullmatch(r"\d+\.\d+", expected):
        assert quantity_of(answer, quantity) == pytest.approx(float(expected), rel=0.005)
    else:
        assert str(quantity_of(answer, quantity)) == expected


def test_every_query_answers_on_every_trace(framewhy, samples, locate):
    names = {row["file"] for row in ROWS if row["value"] != "2" or row["quantity"] != "exit status"}
    for path in sorted(map(locate, names)):
        for command in ("explain", "frames", "events", "calls", "syncs", "passes", "hot"):
            assert framewhy.json(command, path)["schema"] == 1
            assert framewhy.run(command, path).stdout.strip()
