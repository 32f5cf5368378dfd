/* Each rule of the search for a cause, with its near miss, on captures whose every time is known.
 */
#include <string.h>

#include "analyze/frame_detail.h"
#include "output/wording/explanation.h"
#include "support/scene.h"

static void usual_frame(void)
{
    scene_run(MAIN, 0, 4, "main/update");
    scene_wait(WORKER, -1, 4, "pthread_cond_wait", MAIN);
    scene_run(WORKER, 4, 9, "worker/job/animate");
    scene_wait(MAIN, 4, 9, "pthread_cond_wait", WORKER);
    scene_gpu(1, 3, "scene");
    scene_present(10, 1);
}

/* The cause of the one slow frame, which is number 21. */
static const struct fw_cause *cause_among(void (*usual)(void), void (*slow)(void))
{
    scene_begin();
    for (int frame = 1; frame <= 40; frame++)
        (frame == 21 ? slow : usual)();
    const struct fw_explanation *explanation = scene_explain();
    assert_int_equal(explanation->causes.stutters.count, 1);
    return &explanation->causes.stutters.items[0].cause;
}

static const struct fw_cause *cause_of(void (*slow)(void))
{
    return cause_among(usual_frame, slow);
}

static void expect(const struct fw_cause *cause, const char *kind, uint32_t thread,
                   const char *function)
{
    if (strcmp(fw_cause_name(cause->kind), kind) != 0)
        fail_msg("%s is not %s: %s", fw_cause_name(cause->kind), kind, scene_evidence(cause));
    assert_int_equal(cause->thread, thread);
    assert_string_equal(cause->site.function ? cause->site.function : "", function);
}

/* A usual frame that begins with 30 ms of something else on the main thread. */
static void rest_of_frame(void)
{
    scene_run(MAIN, 30, 34, "main/update");
    scene_wait(WORKER, -1, 34, "pthread_cond_wait", MAIN);
    scene_run(WORKER, 34, 39, "worker/job/animate");
    scene_wait(MAIN, 34, 39, "pthread_cond_wait", WORKER);
    scene_gpu(31, 33, "scene");
    scene_present(40, 1);
}

/* A frame in which the main thread waits 30 ms longer for `waker`. */
static void long_wait(uint32_t waker)
{
    scene_run(MAIN, 0, 4, "main/update");
    scene_wait(MAIN, 4, 39, "pthread_cond_wait", waker);
    scene_gpu(1, 3, "scene");
    scene_present(40, 1);
}

static void worker_compiles(void)
{
    scene_wait(WORKER, -1, 4, "pthread_cond_wait", MAIN);
    scene_run(WORKER, 4, 9, "worker/job/animate");
    scene_call(WORKER, 9, 39, "vkCreateGraphicsPipelines", "worker/job/load_material");
}

static void compile_beside_a_longer_bystander(void)
{
    worker_compiles();
    scene_run(LOADER, 0, 38.9, "loader/decompress");
    long_wait(WORKER);
}

static void a_wait_is_followed_to_its_waker_and_not_to_a_bystander(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_of(compile_beside_a_longer_bystander);
    expect(cause, "compile", WORKER, "load_material");
    assert_float_equal(cause->ms, 30, 1e-6);
    assert_int_equal(cause->chain_length, 1);
    assert_string_equal(fw_capture_text(scene_capture(), cause->chain[0].name),
                        "pthread_cond_wait");
}

static void rough_call(double from_ms)
{
    scene_run(LOADER, 0, 38.8, "loader/decompress");
    scene_wait(WORKER, -1, 4, "pthread_cond_wait", MAIN);
    scene_run(WORKER, 4, 9, "worker/job/animate");
    scene_wait(WORKER, 9, 38.8, "sem_wait", LOADER);
    scene_run(MAIN, 0, 4, "main/update");
    scene_wait(MAIN, 4, 39, "pthread_cond_wait", WORKER);
    scene_call(MAIN, from_ms, 42, "glBlitFramebuffer", "main/draw");
    scene_last_span()->flags |= FW_SPAN_APPROXIMATE;
    scene_gpu(1, 3, "scene");
    scene_present(43, 1);
}

static void call_that_seems_to_start_inside_the_wait(void)
{
    rough_call(38.2);
}

static void call_that_seems_mostly_inside_the_wait(void)
{
    rough_call(35);
}

static void a_rough_start_does_not_cut_off_the_wake_before_it(void **state)
{
    (void)state;
    expect(cause_of(call_that_seems_to_start_inside_the_wait), "cpu", LOADER, "decompress");
    expect(cause_of(call_that_seems_mostly_inside_the_wait), "cpu", LOADER, "decompress");
}

static void long_job_then_a_short_one(void)
{
    scene_wait(OTHER_WORKER, -200, 4, "pthread_cond_wait", MAIN);
    scene_run(OTHER_WORKER, 4, 35, "worker/job/rebuild_navmesh");
    scene_wait(OTHER_WORKER, 35, 200, "pthread_cond_wait", MAIN);
    scene_wait(WORKER, -1, 35.5, "pthread_cond_wait", FW_NO_THREAD);
    scene_run(WORKER, 35.5, 39, "worker/job/animate");
    long_wait(WORKER);
}

static void the_long_job_is_blamed_though_another_worker_ends_the_wait(void **state)
{
    (void)state;
    expect(cause_of(long_job_then_a_short_one), "cpu", OTHER_WORKER, "rebuild_navmesh");
}

static void timeout_beside_a_bystander(void)
{
    scene_run(LOADER, 0, 25, "loader/decompress");
    scene_wait(WORKER, -1, 39, "pthread_cond_wait", MAIN);
    long_wait(FW_NO_THREAD);
}

static void work_that_ends_long_before_the_wait_is_not_blamed(void **state)
{
    (void)state;
    expect(cause_of(timeout_beside_a_bystander), "lock", MAIN, "");
}

static void loader_writes_until(int end_ms)
{
    for (int ms = 0; ms < end_ms; ms += 2)
        scene_call(LOADER, ms, ms + 1.9, "fsync", "loader/autosave");
}

static void usual_frame_beside_a_writer(void)
{
    loader_writes_until(10);
    usual_frame();
}

static void naps_beside_a_writer(void)
{
    loader_writes_until(30);
    for (int ms = 0; ms < 30; ms++)
        scene_call(MAIN, ms, ms + 0.99, "usleep", "main/nap");
    rest_of_frame();
}

static void a_thread_that_does_what_it_always_does_is_not_linked_by_timing(void **state)
{
    (void)state;
    expect(cause_of(naps_beside_a_writer), "io", LOADER, "autosave");
    expect(cause_among(usual_frame_beside_a_writer, naps_beside_a_writer), "sleep", MAIN, "nap");
}

static void spin_then_sleep(void)
{
    worker_compiles();
    scene_run(MAIN, 0, 4, "main/update");
    scene_run(MAIN, 4, 28, "main/join_jobs");
    scene_wait(MAIN, 28, 39, "pthread_cond_wait", WORKER);
    scene_gpu(1, 3, "scene");
    scene_present(40, 1);
}

static void a_spin_before_a_wait_is_part_of_the_wait(void **state)
{
    (void)state;
    expect(cause_of(spin_then_sleep), "compile", WORKER, "load_material");
}

static struct fw_sample *last_sample(void)
{
    struct fw_timeline *timeline = &scene_capture()->timeline;
    return &timeline->samples.items[timeline->samples.count - 1];
}

/* Calls of microseconds, of which only those that a sample lengthened have spans. */
static void brief_calls(int from_ms, int to_ms, const char *name, const char *stack)
{
    for (int ms = from_ms; ms < to_ms; ms++) {
        scene_run(MAIN, ms, ms + 1, stack);
        scene_call(MAIN, ms + 0.87, ms + 0.95, name, stack);
        last_sample()->call = scene_last_span()->name;
    }
}

static void tiny_writes(void)
{
    brief_calls(0, 30, "write", "main/save_log");
    rest_of_frame();
}

static void a_sample_inside_a_brief_call_stands_for_all_the_others(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_of(tiny_writes);
    expect(cause, "io", MAIN, "save_log");
    assert_string_equal(cause->name, "write");
}

/* The loader has no clock, and only the calls in which its sampler held it have spans. */
static void calls_that_the_sampler_lengthened(void)
{
    struct fw_timeline *timeline = &scene_capture()->timeline;
    size_t slices = timeline->slices.count;
    for (int ms = 7; ms <= 39; ms += 4) {
        scene_run(LOADER, ms - 1, ms, "loader/load_material");
        scene_call(LOADER, ms - 0.4, ms - 0.05, "glCompileShader", "loader/load_material");
        last_sample()->call = scene_last_span()->name;
        last_sample()->weight_ns = 4 * FW_NS_PER_MS;
    }
    timeline->slices.count = slices;
    long_wait(LOADER);
}

static void a_sample_that_made_its_call_slow_stands_for_the_brief_ones(void **state)
{
    (void)state;
    expect(cause_of(calls_that_the_sampler_lengthened), "compile", LOADER, "load_material");
}

static void yields_on_the_workers_core(void)
{
    worker_compiles();
    scene_run(MAIN, 0, 4, "main/update");
    for (int ms = 4; ms < 39; ms += 5)
        scene_call(MAIN, ms, ms + 4.99, "sched_yield", "main/join_jobs");
    scene_ready(MAIN, 4, 39);
    scene_gpu(1, 3, "scene");
    scene_present(40, 1);
}

static void yields_on_its_own_core(void)
{
    worker_compiles();
    scene_run(MAIN, 0, 4, "main/update");
    brief_calls(4, 39, "sched_yield", "main/join_jobs");
    scene_gpu(1, 3, "scene");
    scene_present(40, 1);
}

static void a_loop_of_yields_is_a_wait_whoever_has_the_core(void **state)
{
    (void)state;
    expect(cause_of(yields_on_the_workers_core), "compile", WORKER, "load_material");
    expect(cause_of(yields_on_its_own_core), "compile", WORKER, "load_material");
}

static fw_stack in_library(fw_stack caller, const char *module)
{
    struct fw_capture *capture = scene_capture();
    struct fw_stack_frame frame = {caller, .module = fw_intern_text(&capture->strings, module),
                                   .origin = FW_CODE_SYSTEM};
    return fw_stacks_add(&capture->stacks, frame);
}

/* The team's library spins first, and then calls the work. */
static void parallel_work(void)
{
    fw_stack spin = in_library(scene_stack("main/multiply"), "libomp.so");
    for (int ms = 0; ms < 30; ms++) {
        scene_run(MAIN, ms, ms + 1, "main/multiply");
        last_sample()->stack = ms ? in_library(spin, "libopenblas.so.0") : spin;
    }
    rest_of_frame();
}

static void work_that_a_spinning_library_calls_is_work(void **state)
{
    (void)state;
    expect(cause_of(parallel_work), "cpu", MAIN, "multiply");
}

static void sleep_due_at(double due_ms)
{
    scene_call(MAIN, 0, 30, "nanosleep", "main/limit_rate");
    struct fw_timeline *timeline = &scene_capture()->timeline;
    struct fw_span sleep = timeline->spans.items[--timeline->spans.count];
    fw_timeline_add_span(
        timeline, sleep,
        &(struct fw_link){sleep.start_ns + llround(due_ms * 1e6), .thread = FW_NO_THREAD});
    rest_of_frame();
}

static void long_sleep(void)
{
    sleep_due_at(29);
}

static void overslept(void)
{
    sleep_due_at(2);
}

static void a_sleep_is_not_blamed_for_the_time_after_it_was_due(void **state)
{
    (void)state;
    expect(cause_of(long_sleep), "sleep", MAIN, "limit_rate");
    expect(cause_of(overslept), "preempted", MAIN, "");
}

static void command_thread_runs_long(void)
{
    struct fw_capture *capture = scene_capture();
    capture->threads.items[GPU_THREAD].name = fw_intern_text(&capture->strings, "game:gl0");
    scene_run(MAIN, 0, 4, "main/update");
    scene_run(GPU_THREAD, 4, 34, NULL);
    scene_wait(MAIN, 4, 9, "pthread_cond_wait", WORKER);
    scene_gpu(1, 33, "scene");
    scene_present(40, 31);
}

static void queued_allocation(void)
{
    scene_call(MAIN, 1, 1.01, "glTexStorage2D", "main/make_target");
    command_thread_runs_long();
}

static void work_on_the_drivers_command_thread_is_not_the_gpus(void **state)
{
    (void)state;
    expect(cause_of(queued_allocation), "allocate", MAIN, "make_target");
    expect(cause_of(command_thread_runs_long), "cpu", GPU_THREAD, "");
}

static void the_long_pole_is_the_worker_and_not_the_thread_that_spins_for_it(void **state)
{
    (void)state;
    scene_begin();
    scene_run(MAIN, 0, 2, "main/update");
    scene_run(MAIN, 2, 9, "main/join_jobs/[spin loop]");
    scene_run(WORKER, 2, 9, "worker/job/animate");
    scene_present(10, 1);
    scene_explain();
    struct fw_arena arena = {0};
    struct fw_frame_detail detail =
        fw_frame_usage(&(struct fw_analysis){scene_capture(), &arena}, 0, 0);
    assert_int_equal(detail.threads.items[0].thread, WORKER);
    assert_float_equal(detail.threads.items[1].busy_ms, 2, 1e-6);
    fw_frame_detail_release(&detail);
    fw_arena_release(&arena);
}

static void tight_loop_until(double end_ms)
{
    scene_run(MAIN, 0, 4, "main/update");
    scene_run(MAIN, 4, end_ms, "main/finish_jobs");
    scene_gpu(1, 3, "scene");
    scene_present(end_ms + 1, 1);
}

static void loops_through_a_compile(void)
{
    worker_compiles();
    tight_loop_until(39);
}

static void outlasts_a_compile(void)
{
    worker_compiles();
    tight_loop_until(50);
}

static void works_beside_a_worker(void)
{
    scene_run(WORKER, 4, 39, "worker/job/decompress");
    tight_loop_until(39);
}

static void a_tight_loop_is_work_whatever_ends_with_it(void **state)
{
    (void)state;
    expect(cause_of(loops_through_a_compile), "cpu", MAIN, "finish_jobs");
    expect(cause_of(outlasts_a_compile), "cpu", MAIN, "finish_jobs");
    expect(cause_of(works_beside_a_worker), "cpu", MAIN, "finish_jobs");
}

static void compiles_in_present(void)
{
    scene_capture()->facts[FW_FACT_SOFTWARE_GPU] = fw_intern_text(&scene_capture()->strings, "yes");
    scene_run(MAIN, 0, 4, "main/update");
    scene_call(MAIN, 8.9, 9, "glBegin", "main/draw_sparks");
    scene_last_span()->flags |= FW_SPAN_FIRST_USE;
    scene_run(MAIN, 9, 40, "main/swap");
    scene_gpu(9, 39, "scene");
    scene_present(40, 31);
}

static void a_held_back_draw_is_blamed_for_the_compile_inside_present(void **state)
{
    (void)state;
    expect(cause_of(compiles_in_present), "compile", MAIN, "draw_sparks");
}

static bool oscillates(bool by_chance)
{
    scene_begin();
    uint32_t seed = 1;
    for (uint32_t frame = 0; frame < 200; frame++) {
        seed = seed * 1664525 + 1013904223;
        double ms = (by_chance ? seed >> 31 : frame % 2) ? 16 : 10;
        scene_run(MAIN, 0, ms - 1, "main/update");
        scene_present(ms, 1);
    }
    return scene_explain()->pacing.oscillates;
}

static void long_frames_at_random_are_no_oscillation(void **state)
{
    (void)state;
    assert_true(oscillates(false));
    assert_false(oscillates(true));
}

static void an_oscillation_says_what_makes_its_long_frames_long(void **state)
{
    (void)state;
    scene_begin();
    for (int frame = 1; frame <= 120; frame++)
        (frame % 2 ? long_sleep : usual_frame)();
    const struct fw_explanation *explanation = scene_explain();
    const struct fw_finding *finding = fw_word_findings(scene_analysis(), explanation).items;
    assert_string_equal(finding->tag, "oscillation");
    if (!strstr(finding->evidence, "Main spent 29.0 ms in nanosleep. See game.c:"))
        fail_msg("%s", finding->evidence);
}

static void a_frames_events_leave_out_an_idle_workers_wait(void **state)
{
    (void)state;
    cause_of(long_job_then_a_short_one);
    struct fw_arena arena = {0};
    struct fw_events events = fw_find_events(&(struct fw_analysis){scene_capture(), &arena},
                                             &(struct fw_event_query){.frame = 20});
    assert_true(events.list.count > 0);
    FW_EACH (event, events.list)
        assert_int_not_equal(event->thread, OTHER_WORKER);
    FW_RELEASE(events.list);
    fw_arena_release(&arena);
}

static void own_work(void)
{
    scene_run(MAIN, 0, 30, "main/update/think/plan_route");
    rest_of_frame();
}

static void own_work_names_the_deepest_function_that_grew(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_of(own_work);
    expect(cause, "cpu", MAIN, "plan_route");
    assert_float_equal(cause->ms, 30, 1);
    assert_int_equal(cause->chain_length, 0);
}

static void little_work_and_no_core(void)
{
    scene_run(MAIN, 0, 2, "main/update/think");
    scene_ready(MAIN, 2, 30);
    rest_of_frame();
}

static void much_work_and_no_core(void)
{
    scene_run(MAIN, 0, 12, "main/update/think");
    scene_ready(MAIN, 12, 30);
    rest_of_frame();
}

static void work_with_no_core_then_a_longer_sleep(void)
{
    scene_run(MAIN, 0, 25, "main/update/think");
    scene_ready(MAIN, 25, 150);
    scene_call(MAIN, 150, 240, "usleep", "main/poll_server");
    scene_run(MAIN, 240, 244, "main/update");
    scene_wait(WORKER, -1, 244, "pthread_cond_wait", MAIN);
    scene_run(WORKER, 244, 249, "worker/job/animate");
    scene_wait(MAIN, 244, 249, "pthread_cond_wait", WORKER);
    scene_gpu(241, 243, "scene");
    scene_present(250, 1);
}

static void preemption_excuses_only_work_that_is_no_stutter_by_itself(void **state)
{
    (void)state;
    expect(cause_of(little_work_and_no_core), "preempted", MAIN, "");
    expect(cause_of(much_work_and_no_core), "cpu", MAIN, "think");
    expect(cause_of(work_with_no_core_then_a_longer_sleep), "sleep", MAIN, "poll_server");
}

static void a_paused_process_is_unexplained(void **state)
{
    (void)state;
    expect(cause_of(rest_of_frame), "unexplained", FW_NO_THREAD, "");
}

static void three_equal_parts(void)
{
    scene_call(MAIN, 0, 10, "fsync", "main/save");
    scene_call(MAIN, 10, 20, "glTexImage2D", "main/stream");
    scene_call(MAIN, 20, 30, "nanosleep", "main/nap");
    rest_of_frame();
}

static void nothing_with_half_of_the_excess_is_unexplained(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_of(three_equal_parts);
    expect(cause, "unexplained", FW_NO_THREAD, "");
    assert_non_null(strstr(scene_evidence(cause), "10.0 ms more in glTexImage2D"));
    assert_non_null(strstr(scene_evidence(cause), "10.0 ms more in fsync"));
}

static void many_faults(void)
{
    scene_run(MAIN, 0, 30, "main/grow_world");
    scene_last_slice()->minor_faults = 20000;
    scene_last_slice()->major_faults = 2;
    rest_of_frame();
}

static void few_faults(void)
{
    scene_run(MAIN, 0, 30, "main/grow_world");
    scene_last_slice()->minor_faults = 200;
    rest_of_frame();
}

static void page_faults_are_blamed_only_when_enough_to_fill_the_time(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_of(many_faults);
    expect(cause, "page-fault", MAIN, "grow_world");
    assert_null(strstr(scene_evidence(cause), "disk"));
    expect(cause_of(few_faults), "cpu", MAIN, "grow_world");
}

static void holder_writes(void)
{
    scene_call(LOADER, -2, 30, "fsync", "loader/save_game");
    scene_wait(MAIN, 0, 30, "pthread_mutex_lock", LOADER);
    rest_of_frame();
}

static void contention(void)
{
    for (int ms = 0; ms < 30; ms++)
        scene_wait(MAIN, ms, ms + 0.9, "pthread_mutex_lock", LOADER);
    scene_run(LOADER, 0, 30, "loader/allocate");
    rest_of_frame();
}

static void one_long_lock_is_its_holders_fault_and_many_short_ones_are_contention(void **state)
{
    (void)state;
    expect(cause_of(holder_writes), "io", LOADER, "save_game");
    expect(cause_of(contention), "lock", MAIN, "");
}

static void lock_inside_a_call(void)
{
    scene_call(MAIN, 0, 30, "vkAllocateMemory", "main/stream");
    scene_wait(MAIN, 1, 29, "pthread_mutex_lock", LOADER);
    rest_of_frame();
}

static void a_lock_inside_a_call_belongs_to_the_call(void **state)
{
    (void)state;
    expect(cause_of(lock_inside_a_call), "allocate", MAIN, "stream");
}

static void fenced_frame(double frame_ms, double gpu_ms)
{
    scene_run(MAIN, 0, 2, "main/update");
    scene_call(MAIN, 2, frame_ms - 1, "vkWaitForFences", "main/begin_frame");
    scene_gpu(20, 21, "shadows");
    scene_gpu(21, 20 + gpu_ms, "lighting");
    scene_present(frame_ms, 1);
}

static const struct fw_cause *cause_with_gpu_spike(double spike_ms)
{
    scene_begin();
    for (int frame = 1; frame <= 40; frame++)
        fenced_frame(frame == 21 ? 40 : 10, frame == 19 ? spike_ms : 9);
    return &scene_explain()->causes.stutters.items[0].cause;
}

static void a_routine_fence_wait_is_traced_to_the_frame_that_submitted_the_work(void **state)
{
    (void)state;
    const struct fw_cause *cause = cause_with_gpu_spike(39);
    expect(cause, "gpu-work", FW_NO_THREAD, "");
    assert_string_equal(cause->name, "lighting");
    assert_int_equal(fw_frame_number(&scene_capture()->frames, cause->frame), 19);
    expect(cause_with_gpu_spike(12), "gpu-wait", MAIN, "begin_frame");
}

static void idle_wait(void)
{
    scene_call(MAIN, 0, 30, "vkDeviceWaitIdle", "main/take_screenshot");
    scene_gpu(0, 29, "resolve");
    rest_of_frame();
}

static void a_wait_that_usual_frames_lack_is_the_cause_itself(void **state)
{
    (void)state;
    expect(cause_of(idle_wait), "gpu-wait", MAIN, "take_screenshot");
}

static void tight_vsync_frame(void)
{
    scene_run(MAIN, 0, 14, "main/update");
    scene_gpu(1, 3, "scene");
    scene_present(16.667, 2.667);
}

static void overrun_by_a_little(void)
{
    scene_run(MAIN, 0, 14, "main/update");
    scene_run(MAIN, 14, 18, "main/spawn");
    scene_gpu(1, 3, "scene");
    scene_present(33.333, 15.333);
}

static void late_display(void)
{
    scene_run(MAIN, 0, 14, "main/update");
    scene_gpu(1, 3, "scene");
    scene_present(33.333, 19.333);
}

static void a_missed_refresh_is_the_fault_of_the_work_that_overran(void **state)
{
    (void)state;
    expect(cause_among(tight_vsync_frame, overrun_by_a_little), "cpu", MAIN, "spawn");
    expect(cause_among(tight_vsync_frame, late_display), "present", MAIN, "main");
}

static void zoned_frame(double before_ms, double physics_ms)
{
    double frame_ms = before_ms + physics_ms + 5;
    scene_zone(MAIN, 0, frame_ms, "Frame");
    scene_zone(MAIN, before_ms, before_ms + physics_ms + 1, "Update");
    scene_zone(MAIN, before_ms, before_ms + physics_ms, "Physics");
    scene_present(frame_ms, 1);
}

static void usual_zones(void)
{
    zoned_frame(0, 5);
}

static void long_physics(void)
{
    zoned_frame(0, 35);
}

static void gap_between_zones(void)
{
    zoned_frame(30, 5);
}

static void the_deepest_zone_is_named_but_never_the_frame_itself(void **state)
{
    (void)state;
    assert_string_equal(cause_among(usual_zones, long_physics)->name, "Physics");
    expect(cause_among(usual_zones, gap_between_zones), "unexplained", FW_NO_THREAD, "");
}

static void a_stretch_is_compared_with_the_frames_before_it(void **state)
{
    (void)state;
    scene_begin();
    for (int frame = 1; frame <= 100; frame++)
        (frame > 40 && frame <= 70 ? own_work : usual_frame)();
    const struct fw_causes *causes = &scene_explain()->causes;
    assert_int_equal(causes->stutters.count, 0);
    assert_int_equal(causes->stretches.count, 1);
    assert_int_equal(causes->stretches.items[0].slowdown.count, 30);
    expect(&causes->stretches.items[0].cause, "cpu", MAIN, "plan_route");
}

static void equal_causes_are_grouped_and_ranked_by_time_lost(void **state)
{
    (void)state;
    scene_begin();
    for (int frame = 1; frame <= 90; frame++)
        (frame == 15        ? holder_writes
         : frame % 30 == 20 ? own_work
         : frame % 20 == 5  ? little_work_and_no_core
                            : usual_frame)();
    const struct fw_causes *causes = &scene_explain()->causes;
    assert_int_equal(causes->groups.count, 3);
    assert_int_equal(causes->groups.items[2].worst->cause.kind, FW_CAUSE_PREEMPTED);
    assert_int_equal(causes->groups.items[0].count, 3);
    assert_float_equal(causes->groups.items[0].lost_ms, 3 * 30, 1e-6);
    assert_int_equal(causes->groups.items[1].worst->cause.kind, FW_CAUSE_IO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_is_followed_to_its_waker_and_not_to_a_bystander),
        cmocka_unit_test(the_long_job_is_blamed_though_another_worker_ends_the_wait),
        cmocka_unit_test(work_that_ends_long_before_the_wait_is_not_blamed),
        cmocka_unit_test(a_spin_before_a_wait_is_part_of_the_wait),
        cmocka_unit_test(a_frames_events_leave_out_an_idle_workers_wait),
        cmocka_unit_test(an_oscillation_says_what_makes_its_long_frames_long),
        cmocka_unit_test(a_thread_that_does_what_it_always_does_is_not_linked_by_timing),
        cmocka_unit_test(a_sample_inside_a_brief_call_stands_for_all_the_others),
        cmocka_unit_test(a_sample_that_made_its_call_slow_stands_for_the_brief_ones),
        cmocka_unit_test(a_loop_of_yields_is_a_wait_whoever_has_the_core),
        cmocka_unit_test(work_that_a_spinning_library_calls_is_work),
        cmocka_unit_test(a_sleep_is_not_blamed_for_the_time_after_it_was_due),
        cmocka_unit_test(work_on_the_drivers_command_thread_is_not_the_gpus),
        cmocka_unit_test(the_long_pole_is_the_worker_and_not_the_thread_that_spins_for_it),
        cmocka_unit_test(a_tight_loop_is_work_whatever_ends_with_it),
        cmocka_unit_test(a_held_back_draw_is_blamed_for_the_compile_inside_present),
        cmocka_unit_test(long_frames_at_random_are_no_oscillation),
        cmocka_unit_test(own_work_names_the_deepest_function_that_grew),
        cmocka_unit_test(preemption_excuses_only_work_that_is_no_stutter_by_itself),
        cmocka_unit_test(a_rough_start_does_not_cut_off_the_wake_before_it),
        cmocka_unit_test(a_paused_process_is_unexplained),
        cmocka_unit_test(nothing_with_half_of_the_excess_is_unexplained),
        cmocka_unit_test(page_faults_are_blamed_only_when_enough_to_fill_the_time),
        cmocka_unit_test(one_long_lock_is_its_holders_fault_and_many_short_ones_are_contention),
        cmocka_unit_test(a_lock_inside_a_call_belongs_to_the_call),
        cmocka_unit_test(a_routine_fence_wait_is_traced_to_the_frame_that_submitted_the_work),
        cmocka_unit_test(a_wait_that_usual_frames_lack_is_the_cause_itself),
        cmocka_unit_test(a_missed_refresh_is_the_fault_of_the_work_that_overran),
        cmocka_unit_test(the_deepest_zone_is_named_but_never_the_frame_itself),
        cmocka_unit_test(a_stretch_is_compared_with_the_frames_before_it),
        cmocka_unit_test(equal_causes_are_grouped_and_ranked_by_time_lost),
    };
    return cmocka_run_group_tests(tests, NULL, scene_end);
}
