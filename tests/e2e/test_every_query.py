"""What every query says on inputs that hold only part of what it asks about."""

import shlex

import pytest
from gputrace_bundles import Marker, write_bundle, write_game
from traces import nsys_scenes
from traces.chrome_builder import game, loop, write, zone

QUERIES = ["explain", "frames", "events", "hot", "calls", "syncs", "passes"]


@pytest.fixture
def log(fixtures):
    return fixtures / "logs" / "fraps.csv"


@pytest.fixture
def trace(tmp_path):
    return write(tmp_path / "trace.json", game())


@pytest.fixture
def export(tmp_path):
    return write_bundle(tmp_path, [10, 12], markers=[
        Marker("Scene", [6, 8], children=[Marker("Sky", [1, 5])]), Marker("Post", 2)])


@pytest.mark.parametrize("kind", ["log", "trace", "export"])
def test_each_answer_starts_with_a_line_and_suggests_a_command_that_works(framewhy, request, kind):
    for query in QUERIES:
        lines = framewhy.run(query, request.getfixturevalue(kind)).stdout.splitlines()
        assert lines[0] and not lines[0].startswith("Missing"), query
        framewhy.run(*shlex.split(lines[-1].removeprefix("Next: ").split("  |  ")[0])[1:])


def test_the_suggested_command_keeps_the_flags_that_shape_the_answer(framewhy, trace):
    flags = "--skip wrap --from 0.1 --to 0.35 --target-fps 144"
    assert f"{flags} 20" in framewhy.run("explain", trace, *flags.split()).stdout
    assert "--target-fps" not in framewhy.run("explain", trace).stdout


def test_a_flag_that_cannot_apply_is_not_ignored_in_silence(framewhy, log, trace, export):
    framewhy.run("export", trace, "-o", "exported.json")
    for path in log, export, "exported.json":
        said = framewhy.run("explain", path, "--frame-zone", "Draw").stderr
        assert "--frame-zone has no effect" in said
    assert "--process has no effect" in framewhy.run("explain", export, "--process", "a").stderr
    assert not framewhy.run("explain", trace, "--frame-zone", "Draw").stderr


def test_a_gpu_traces_frame_lists_its_passes_without_start_times(framewhy, export):
    for query in ("frame", export, 1), ("events", export, "--frame", 1):
        events = framewhy.json(*query)["events"]
        assert [(e["name"], e["ms"], e["frame"], e["start_s"]) for e in events] == [
            ("Scene", 8, 1, None), ("Scene/Sky", 5, 1, None), ("Post", 2, 1, None)]
    assert "Scene/Sky" in framewhy.run("frame", export, 1).stdout
    sky = framewhy.json("events", export, "--name", "Sky", "--sort", "start")["events"]
    assert [(event["frame"], event["ms"]) for event in sky] == [(0, 1), (1, 5)]


def test_passes_repeats_a_pass_only_to_name_its_limiter(framewhy, export, tmp_path):
    assert framewhy.run("passes", export).stdout.count("Post") == 1
    (tmp_path / "game").mkdir()
    assert "limited by" in framewhy.run("passes", write_game(tmp_path / "game")).stdout


def test_passes_are_not_called_gone_where_a_side_has_no_markers(framewhy, export, tmp_path):
    (tmp_path / "bare").mkdir()
    changes = framewhy.json("diff", export, write_bundle(tmp_path / "bare", [5, 6]))["changes"]
    assert "pass" not in [change["kind"] for change in changes]


def test_a_trace_of_zones_says_what_would_tell_more(framewhy, tmp_path):
    events = [zone("Frame", 10 * i + 30 * (i > 20), 9) for i in range(40)]
    trace = write(tmp_path / "gaps.json", events)
    answer = framewhy.json("explain", trace)
    assert (answer["bound"]["kind"], answer["causes"][0]["kind"]) == ("unknown", "unexplained")
    assert [sentence.split()[:2] for sentence in answer["missing"]] == [
        ["GPU", "times,"], ["What", "ran"]]


def test_zones_alone_do_not_show_that_there_are_no_waits_for_the_gpu(framewhy, trace):
    assert "need API calls" in framewhy.json("syncs", trace)["missing"][-1]


def test_a_cuda_job_is_not_told_to_add_graphics_markers(framewhy, tmp_path):
    nsys_scenes.cuda_without_frames().write(tmp_path / "job.sqlite")
    answer = framewhy.run("passes", "job.sqlite").stdout
    assert "relax" in answer and "debug markers" not in answer


def test_a_capture_under_a_second_gives_its_length_in_ms(framewhy, export):
    assert "2 frames in 22.0 ms" in framewhy.run("explain", export).stdout


def test_a_trace_without_frames_says_why_in_frames_too(framewhy, tmp_path):
    trace = write(tmp_path / "one.json", [zone("Load", 0, 5)])
    assert "--frame-zone" in framewhy.run("frames", trace).stdout


def test_a_frames_events_leave_out_the_edge_of_the_next_frames_zone(framewhy, tmp_path):
    events = loop(lambda frame: [("Work", 10)]) + [zone("Next", 49.999, 10)]
    answer = framewhy.json("frame", write(tmp_path / "edge.json", events), 5,
                           "--frame-zone", "Frame")
    assert {event["name"] for event in answer["events"]} == {"Frame", "Work"}


def test_a_filter_that_matches_nothing_is_not_blamed_on_the_file(framewhy, trace):
    assert "chosen threads" in framewhy.run("hot", trace, "--thread", "nobody").stdout
    assert '--name "("' in framewhy.run("calls", trace, "--name", "(", status=2).stderr


@pytest.mark.parametrize("command, name, kind", [("report", "out.html", "html"),
                                                 ("export", "out.csv", "csv")])
def test_a_command_that_writes_a_file_takes_json_too(framewhy, log, command, name, kind):
    answer = framewhy.json(command, log, "-o", name)
    assert (answer["format"], answer["output"]) == (kind, name)
    assert (framewhy.cwd / name).stat().st_size
    flags = ["--format", kind] if command == "export" else []
    done = framewhy.run(command, log, *flags, "-o", "-", "--json", status=2)
    assert not done.stdout and "standard output" in done.stderr
