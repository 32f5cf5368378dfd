/* Waits for the GPU are found, tied to what they wait for, judged, and priced. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "analyze/explanation.h"
#include "analyze/verdict/syncs.h"
#include "output/wording/syncs.h"
#include "support/frame_loop.h"

enum {
    frames = 60
};

static struct frame_loop loop;
static struct fw_syncs syncs;
static struct fw_findings findings;

static int set_up(void **state)
{
    (void)state;
    loop_open(&loop);
    loop.capture->facts[FW_FACT_VSYNC] = loop_text(&loop, "off");
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    fw_syncs_release(&syncs);
    FW_RELEASE(findings);
    loop_close(&loop);
    return 0;
}

static void find_syncs(void)
{
    syncs = fw_find_syncs(loop_analysis(&loop));
    fw_add_sync_findings(&loop.arena, &syncs, &findings);
}

static const struct fw_sync *only_wait(void)
{
    find_syncs();
    assert_int_equal(syncs.waits.count, 1);
    return &syncs.waits.items[0];
}

static bool bound_is_sync(void)
{
    struct fw_explanation explanation = fw_explain(&loop.analysis, 0);
    bool is_sync = explanation.bound.kind == FW_BOUND_SYNC;
    fw_explanation_release(&explanation);
    return is_sync;
}

static struct fw_link issued(const char *name, double ms)
{
    return (struct fw_link){.time_ns = loop_time_ns(&loop, ms), .name = loop_text(&loop, name)};
}

/* The CPU works, hands over, and waits until the GPU is done. */
static struct fw_span *take_turns(const char *submit, const char *wait, double cpu_ms,
                                  double gpu_ms)
{
    loop_call(&loop, submit, cpu_ms - 0.01, cpu_ms, NULL);
    loop_gpu(&loop, cpu_ms, cpu_ms, cpu_ms + gpu_ms);
    return loop_call(&loop, wait, cpu_ms, cpu_ms + gpu_ms, NULL);
}

static void the_one_launch_that_was_slow_is_not_what_later_waits_are_for(void **state)
{
    (void)state;
    loop_call(&loop, "cudaLaunchKernel", 7.9, 8, NULL);
    for (int i = 0; i < frames; i++) {
        double gpu_ms = i == 40 ? 60 : 12;
        loop_gpu(&loop, 8, 8, 8 + gpu_ms);
        loop_call(&loop, "cudaStreamSynchronize", 8, 8 + gpu_ms, NULL);
        loop_end_frame(&loop, 8 + gpu_ms);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMFUL);
}

static void a_readback_says_what_it_waits_for_and_what_it_costs(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        struct fw_link read = issued("glReadPixels", 5);
        read.object = 5;
        read.object_type = loop_text(&loop, "buffer");
        read.stack = loop_line(&loop, 61);
        loop_gpu(&loop, 5.9, 5.9, 9.8);
        loop_call(&loop, "glMapBufferRange", 5.9, 9.8, &read)->stack = loop_line(&loop, 88);
        loop_end_frame(&loop, 9.8);
    }
    const struct fw_sync *sync = only_wait();
    assert_string_equal(fw_sync_summary(&loop.arena, sync),
                        "glMapBufferRange at game.c:88 waits 3.9 ms a frame for the glReadPixels "
                        "into buffer 5 at game.c:61, issued in the same frame.");
    assert_non_null(
        strstr(fw_sync_reason(&loop.arena, &syncs, sync), "about 5.9 ms a frame instead of 9.8"));
    assert_non_null(strstr(sync->fix, "ring of three pack buffers"));
    assert_true(sync->implicit && bound_is_sync());
    assert_non_null(fw_finding_tagged(&findings, "gpu-sync"));
}

static void without_the_wait_a_frame_takes_the_longer_of_its_two_halves(void **state)
{
    static const char *const apis[][2] = {
        {"glFlush", "glFinish"},
        {"vkQueueSubmit", "vkQueueWaitIdle"},
        {"vkQueueSubmit", "vkWaitForFences"},
        {"cudaLaunchKernel", "cudaDeviceSynchronize"},
        {"cudaLaunchKernel", "cudaStreamSynchronize"},
        {"ID3D12CommandQueue::ExecuteCommandLists", "ID3D12Fence::Wait"},
        {"ID3D11DeviceContext::Draw", "ID3D11DeviceContext::Map"},
    };
    uint64_t random = 1;
    for (size_t round = 0; round < 10 * FW_COUNT_OF(apis); round++) {
        const char *const *api = apis[round % FW_COUNT_OF(apis)];
        random = fw_hash_mix(random, round);
        double cpu_ms = 2 + (double)(random % 900) / 100;
        double gpu_ms = 2 + (double)((random >> 20) % 900) / 100;
        for (int i = 0; i < frames; i++) {
            double wobble = i % 2 ? 1.03 : 0.97;
            take_turns(api[0], api[1], wobble * cpu_ms, wobble * gpu_ms);
            loop_end_frame(&loop, wobble * (cpu_ms + gpu_ms));
        }
        const struct fw_sync *sync = only_wait();
        if (sync->verdict != FW_SYNC_HARMFUL)
            fail_msg("%s, %.1f and %.1f ms: %s", api[1], cpu_ms, gpu_ms,
                     fw_sync_reason(&loop.arena, &syncs, sync));
        assert_string_equal(sync->waits_for, api[0]);
        assert_float_equal(sync->ms_without, fmax(cpu_ms, gpu_ms), 0.01);
        tear_down(state);
        set_up(state);
    }
}

static void waiting_for_the_fence_of_two_frames_ago_is_healthy(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        struct fw_link submit = issued("vkQueueSubmit", -11);
        loop_call(&loop, "vkWaitForFences", 0, 6, &submit);
        loop_gpu(&loop, 9, 16, 26);
        loop_end_frame(&loop, 10);
    }
    const struct fw_sync *sync = only_wait();
    assert_int_equal(sync->frames_ago, 2);
    assert_int_equal(sync->verdict, FW_SYNC_HEALTHY);
    assert_null(sync->fix);
    assert_int_equal(findings.count, 0);
    assert_false(bound_is_sync());
}

static void one_frame_in_flight_is_harmful(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        struct fw_link submit = issued("vkQueueSubmit", -0.1);
        loop_call(&loop, "vkWaitForFences", 0, 6, &submit);
        loop_gpu(&loop, 9.9, 10, 16);
        loop_end_frame(&loop, 10);
    }
    assert_int_equal(only_wait()->frames_ago, 1);
    assert_true(bound_is_sync());
}

static void a_wait_that_leaves_the_gpu_fed_is_healthy(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        struct fw_link submit = issued("vkQueueSubmit", 1);
        loop_gpu(&loop, 1, 1, 4);
        loop_gpu(&loop, 1.5, 4, 7);
        loop_call(&loop, "vkWaitForFences", 2, 4, &submit);
        loop_end_frame(&loop, 10);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HEALTHY);
}

static void a_finish_in_a_gpu_bound_program_is_not_the_bound(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 0.5, 12);
        loop_end_frame(&loop, 12.5);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HEALTHY);
    assert_false(bound_is_sync());
}

static void a_short_wait_in_a_cpu_bound_program_is_harmless(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 12, 0.5);
        loop_end_frame(&loop, 12.5);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMLESS);
    assert_false(bound_is_sync());
}

static void a_limiter_absorbs_the_wait(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 3, 4 + i % 2 * 0.2);
        loop_end_frame(&loop, 11.3);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HEALTHY);
    assert_true(syncs.paced);
}

static const double round_rates[] = {30, 60, 75, 120, 144, 165};

static double jitter_ms(int frame, double period_ms)
{
    return period_ms * 0.004 * (frame % 3 - 1);
}

static void a_steady_load_that_takes_a_round_period_is_no_limiter(void **state)
{
    for (size_t rate = 0; rate < FW_COUNT_OF(round_rates); rate++) {
        double period_ms = 1000 / round_rates[rate];
        for (int i = 0; i < frames; i++) {
            take_turns("glFlush", "glFinish", period_ms / 2,
                       period_ms / 2 + jitter_ms(i, period_ms));
            loop_end_frame(&loop, period_ms + jitter_ms(i, period_ms));
        }
        assert_int_equal(only_wait()->verdict, FW_SYNC_HARMFUL);
        assert_false(syncs.paced);
        tear_down(state);
        set_up(state);
    }
}

static void the_same_period_is_paced_where_a_call_holds_the_frame_back(void **state)
{
    static const char *const holders[] = {"glXSwapBuffers", "vkAcquireNextImageKHR", "nanosleep",
                                          "WaitForSingleObject"};
    for (size_t round = 0; round < FW_COUNT_OF(round_rates) * FW_COUNT_OF(holders); round++) {
        double period_ms = 1000 / round_rates[round / FW_COUNT_OF(holders)];
        for (int i = 0; i < frames; i++) {
            double end_ms = period_ms + jitter_ms(i, period_ms);
            take_turns("glFlush", "glFinish", 0.35 * period_ms, 0.35 * period_ms);
            loop_call(&loop, holders[round % FW_COUNT_OF(holders)], 0.7 * period_ms, end_ms, NULL);
            loop_end_frame(&loop, end_ms);
        }
        if (only_wait()->verdict != FW_SYNC_HEALTHY)
            fail_msg("%s at %.1f ms", holders[round % FW_COUNT_OF(holders)], period_ms);
        assert_true(syncs.paced);
        tear_down(state);
        set_up(state);
    }
}

/* The sleep comes first, so that a frame is as uneven as its wait. */
static void sleeps_then_takes_turns(bool makes_up_for_the_rest)
{
    double last_gpu_ms = 5;
    for (int i = 0; i < frames; i++) {
        double gpu_ms = 5 + 0.5 * sin(i * 2.0);
        double woken_ms = 16.85 - 3 - (makes_up_for_the_rest ? last_gpu_ms : 5);
        loop_call(&loop, "usleep", 0, woken_ms, NULL);
        take_turns("glFlush", "glFinish", woken_ms + 3, gpu_ms);
        loop_end_frame(&loop, woken_ms + 3 + gpu_ms);
        last_gpu_ms = gpu_ms;
    }
}

static void a_limiter_after_present_absorbs_the_wait_and_a_fixed_sleep_does_not(void **state)
{
    sleeps_then_takes_turns(true);
    assert_int_equal(only_wait()->verdict, FW_SYNC_HEALTHY);
    tear_down(state);
    set_up(state);
    sleeps_then_takes_turns(false);
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMFUL);
}

static void frames_that_waver_between_two_round_periods_keep_neither(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        double ms = 1000.0 / (i % 2 ? 85 : 90);
        take_turns("glFlush", "glFinish", 4, ms - 7);
        loop_call(&loop, "glXSwapBuffers", ms - 3, ms, NULL);
        loop_end_frame(&loop, ms);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMFUL);
}

static void a_wait_that_misses_every_other_refresh_costs_a_whole_one_or_none(void **state)
{
    (void)state;
    loop.capture->facts[FW_FACT_VSYNC] = loop_text(&loop, "on");
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 10, 10);
        loop_call(&loop, "glXSwapBuffers", 20, 1000.0 / 30, NULL);
        loop_end_frame(&loop, 1000.0 / 30);
    }
    const struct fw_sync *sync = only_wait();
    assert_true(fabs(sync->gain_share - 0.5) < 0.01 && isnan(sync->ms_without));
    assert_int_equal(sync->verdict, FW_SYNC_UNKNOWN);
    assert_int_equal(syncs.presents.items[0].verdict, FW_SYNC_HEALTHY);
}

static void turns_that_just_fill_a_refresh_may_gain_nothing_unless_vsync_is_off(void **state)
{
    static const struct {
        double ms;
        const char *vsync;
        enum fw_sync_verdict verdict;
    } cases[] = {{16.4, "on", FW_SYNC_UNKNOWN},
                 {16.4, NULL, FW_SYNC_UNKNOWN},
                 {16.4, "off", FW_SYNC_HARMFUL},
                 {26, "on", FW_SYNC_HARMFUL},
                 {26, NULL, FW_SYNC_HARMFUL}};
    for (size_t i = 0; i < FW_COUNT_OF(cases); i++) {
        loop.capture->facts[FW_FACT_VSYNC] = cases[i].vsync ? loop_text(&loop, cases[i].vsync) : 0;
        for (int frame = 0; frame < frames; frame++) {
            take_turns("glFlush", "glFinish", cases[i].ms / 2, cases[i].ms / 2);
            loop_end_frame(&loop, cases[i].ms);
        }
        const struct fw_sync *sync = only_wait();
        bool undecided = cases[i].verdict == FW_SYNC_UNKNOWN;
        assert_int_equal(sync->verdict, cases[i].verdict);
        assert_int_equal(bound_is_sync(), !undecided);
        assert_int_equal(!!strstr(fw_sync_reason(&loop.arena, &syncs, sync), "nothing to gain"),
                         undecided);
        tear_down(state);
        set_up(state);
    }
}

static void a_software_gpu_cannot_draw_while_it_presents(void **state)
{
    (void)state;
    loop.capture->facts[FW_FACT_SOFTWARE_GPU] = loop_text(&loop, "yes");
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 5, 12);
        loop_call(&loop, "glXSwapBuffers", 17, 19, NULL);
        loop_end_frame(&loop, 19);
    }
    assert_float_equal(only_wait()->ms_without, 12 + 2, 0.01);
}

static void without_gpu_times_there_is_no_verdict(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        loop_call(&loop, "glFinish", 5, 10, NULL);
        loop_end_frame(&loop, 10);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_UNKNOWN);
    assert_true(isnan(syncs.ms_without));
    assert_non_null(fw_syncs_missing(&syncs));
    assert_false(bound_is_sync());
}

static void a_slow_read_beside_an_idle_gpu_is_a_copy(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        loop_gpu(&loop, 0.1, 0.1, 3);
        loop_call(&loop, "glReadPixels", 5, 10, NULL)->flags = i % 2 ? FW_SPAN_GPU_WAIT : 0;
        loop_end_frame(&loop, 10);
    }
    find_syncs();
    assert_int_equal(syncs.waits.count, 0);
}

static void the_copy_after_a_wait_is_no_part_of_the_gain(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        loop_gpu(&loop, 5, 5, 8);
        loop_call(&loop, "glReadPixels", 5, 10, NULL);
        loop_end_frame(&loop, 10);
    }
    assert_float_equal(only_wait()->ms_without, 10 - 3, 0.01);
}

static void a_wait_on_a_core_is_told_from_one_that_sleeps(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        loop_call(&loop, "glFinish", 1, 5, NULL)->cpu_us = 3900;
        loop_call(&loop, "glClientWaitSync", 6, 9, NULL)->cpu_us = 30;
        loop_end_frame(&loop, 10);
    }
    find_syncs();
    assert_int_equal(syncs.waits.items[0].style, FW_WAIT_SPINS);
    assert_int_equal(syncs.waits.items[1].style, FW_WAIT_SLEEPS);
    assert_non_null(strstr(fw_finding_tagged(&findings, "spinning-wait")->message, "glFinish"));
}

static void polls_in_a_row_are_a_loop_and_one_a_frame_is_not(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        loop_call(&loop, "cudaStreamQuery", 1, 1.01, NULL);
        loop_call(&loop, "cudaLaunchKernel", 4.9, 5, NULL);
        loop_gpu(&loop, 5, 5, 9);
        for (int poll = 0; poll <= 40; poll++)
            loop_call(&loop, "cudaEventQuery", 5 + 0.1 * poll, 5.01 + 0.1 * poll, NULL);
        loop_end_frame(&loop, 10);
    }
    const struct fw_sync *sync = only_wait();
    assert_true(sync->polls && bound_is_sync());
    assert_int_equal(sync->count, frames);
    assert_float_equal(sync->ms_per_frame, 4.01, 0.001);
    assert_non_null(fw_finding_tagged(&findings, "polling-loop"));
}

static void a_worker_may_wait_while_the_frame_goes_on(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("vkQueueSubmit", "vkQueueWaitIdle", 5, 5)->thread = 1;
        loop_end_frame(&loop, 10);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMLESS);
}

static void a_worker_that_the_frame_waits_for_may_not(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("vkQueueSubmit", "vkQueueWaitIdle", 5, 5)->thread = 1;
        loop_call(&loop, "pthread_cond_wait", 1, 10, NULL);
        loop_end_frame(&loop, 10);
    }
    assert_int_equal(only_wait()->verdict, FW_SYNC_HARMFUL);
}

static void one_call_at_two_lines_is_two_waits_costliest_first(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        take_turns("glFlush", "glFinish", 1, 1)->stack = loop_line(&loop, 10);
        take_turns("glFlush", "glFinish", 7, 3)->stack = loop_line(&loop, 20);
        loop_end_frame(&loop, 10);
    }
    find_syncs();
    assert_int_equal(syncs.waits.count, 2);
    assert_string_equal(syncs.waits.items[0].site.location, "game.c:20");
    assert_float_equal(syncs.waits.items[0].ms_without, 10 - 3, 0.01);
    assert_float_equal(syncs.ms_without, 10 - 3 - 1, 0.01);
}

static void one_long_wait_among_many_frames_is_not_the_bound(void **state)
{
    (void)state;
    for (int i = 0; i < frames; i++) {
        if (i == 30)
            take_turns("glFlush", "glFinish", 10, 30);
        else
            loop_gpu(&loop, 1, 1, 3);
        loop_end_frame(&loop, i == 30 ? 40 : 10);
    }
    assert_int_equal(only_wait()->longest_frame, 31);
    assert_false(bound_is_sync());
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_one_launch_that_was_slow_is_not_what_later_waits_are_for),
        TEST(a_readback_says_what_it_waits_for_and_what_it_costs),
        TEST(without_the_wait_a_frame_takes_the_longer_of_its_two_halves),
        TEST(waiting_for_the_fence_of_two_frames_ago_is_healthy),
        TEST(one_frame_in_flight_is_harmful),
        TEST(a_wait_that_leaves_the_gpu_fed_is_healthy),
        TEST(a_finish_in_a_gpu_bound_program_is_not_the_bound),
        TEST(a_short_wait_in_a_cpu_bound_program_is_harmless),
        TEST(a_limiter_absorbs_the_wait),
        TEST(a_steady_load_that_takes_a_round_period_is_no_limiter),
        TEST(the_same_period_is_paced_where_a_call_holds_the_frame_back),
        TEST(a_limiter_after_present_absorbs_the_wait_and_a_fixed_sleep_does_not),
        TEST(frames_that_waver_between_two_round_periods_keep_neither),
        TEST(a_wait_that_misses_every_other_refresh_costs_a_whole_one_or_none),
        TEST(turns_that_just_fill_a_refresh_may_gain_nothing_unless_vsync_is_off),
        TEST(a_software_gpu_cannot_draw_while_it_presents),
        TEST(without_gpu_times_there_is_no_verdict),
        TEST(a_slow_read_beside_an_idle_gpu_is_a_copy),
        TEST(the_copy_after_a_wait_is_no_part_of_the_gain),
        TEST(a_wait_on_a_core_is_told_from_one_that_sleeps),
        TEST(polls_in_a_row_are_a_loop_and_one_a_frame_is_not),
        TEST(a_worker_may_wait_while_the_frame_goes_on),
        TEST(a_worker_that_the_frame_waits_for_may_not),
        TEST(one_call_at_two_lines_is_two_waits_costliest_first),
        TEST(one_long_wait_among_many_frames_is_not_the_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
