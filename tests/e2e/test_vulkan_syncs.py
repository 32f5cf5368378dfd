"""Waits for the GPU in Vulkan programs that have a broken and a fixed form."""

import pytest

from answers import tags
from vulkan_runs import record, source_line

FRAMES, CPU_MS, GPU_MS = 24, 8, 8
WAITS = {"queue-idle": "vkQueueWaitIdle", "device-idle": "vkDeviceWaitIdle",
         "readback": "vkWaitForFences", "timeline": "vkWaitSemaphores",
         "query": "vkGetQueryPoolResults"}
POLLS = {"poll-fence": "vkGetFenceStatus", "poll-wait": "vkWaitForFences",
         "poll-timeline": "vkGetSemaphoreCounterValue", "poll-event": "vkGetEventStatus"}


@pytest.fixture
def recorded(framewhy, programs, display):
    return lambda case, form: record(
        framewhy, display, programs / "vulkan_syncs", case, FRAMES, form, CPU_MS, GPU_MS)[0]


@pytest.mark.parametrize("case, call", {**WAITS, **POLLS}.items())
def test_a_wait_for_this_frame_is_named_with_what_it_waits_for(framewhy, recorded, case, call):
    answer = framewhy.json("explain", recorded(case, "broken"))
    assert answer["bound"]["kind"] == "sync"
    worst = answer["syncs"][0]
    assert (worst["call"], worst["waits_for"]) == (call, "vkQueueSubmit")
    assert call in source_line(worst["location"])
    assert "vkQueueSubmit" in source_line(worst["waits_for_location"])
    assert "issued in the same frame" in answer["bound"]["reason"]
    assert worst["polling"] == (case in POLLS)


@pytest.mark.parametrize("case", ["queue-idle", "readback", "poll-fence"])
def test_the_fixed_form_has_no_harmful_wait(framewhy, recorded, case):
    answer = framewhy.json("explain", recorded(case, "fixed"))
    assert answer["bound"]["kind"] != "sync"
    assert not tags(answer) & {"gpu-sync", "polling-loop"}


def test_a_semaphore_that_a_thread_signals_leads_to_that_thread(framewhy, programs, display):
    capture, _ = record(framewhy, display, programs / "vulkan_signals", "between-threads", 30)
    answer = framewhy.json("explain", capture)
    worst = answer["stutters"][0]
    assert (worst["frame"], worst["cause"]["via"]) == (15, "vkWaitSemaphores")
    assert (worst["cause"]["kind"], worst["cause"]["thread"]) == ("sleep", "worker")
    assert "vkWaitSemaphores" not in [wait["call"] for wait in answer["syncs"]]


def test_the_fence_of_an_acquire_is_a_wait_for_the_display(framewhy, programs, display):
    capture, _ = record(framewhy, display, programs / "vulkan_signals", "acquire-fence", 10)
    events = framewhy.json("events", capture, "--name", "vkWaitForFences")["events"]
    assert {event["kind"] for event in events} == {"acquire"}
    assert framewhy.json("syncs", capture)["syncs"] == []
