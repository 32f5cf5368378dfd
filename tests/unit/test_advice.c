/* The fix follows what the user's line asked for, and not the system call at the bottom. */
#include <string.h>

#include "analyze/verdict/advice.h"
#include "knowledge/calls.h"
#include "support/scene.h"

static struct fw_capture *capture;

static fw_str text(const char *name)
{
    return fw_intern_text(&capture->strings, name);
}

/* The user's `update` has called that function. */
static fw_stack inside(const char *function, enum fw_frame_origin origin)
{
    fw_stack own = fw_stacks_add(
        &capture->stacks, (struct fw_stack_frame){0, text("update"), .origin = FW_CODE_USER});
    return fw_stacks_add(&capture->stacks,
                         (struct fw_stack_frame){own, text(function), .origin = (uint8_t)origin});
}

static void expect_fix(struct fw_cause cause, const char *words)
{
    cause.slow.count += !cause.slow.count;
    cause.name = fw_capture_text(capture, cause.piece.name);
    const char *fix = fw_advise(&(struct fw_analysis){.capture = capture}, &cause, false);
    if (!fix || !strstr(fix, words))
        fail_msg("\"%s\" lacks \"%s\"", fix ? fix : "", words);
}

static struct fw_cause poll_in(enum fw_descriptor descriptor, fw_stack stack)
{
    return (struct fw_cause){.kind = FW_CAUSE_IO,
                             .stack = stack,
                             .piece = {.name = text("poll"),
                                       .resource = FW_ON_PROCESS,
                                       .descriptor = (uint8_t)descriptor}};
}

static struct fw_cause work_in(const char *function)
{
    return (struct fw_cause){.kind = FW_CAUSE_CPU,
                             .stack = inside(function, FW_CODE_SYSTEM),
                             .piece = {.resource = FW_ON_CPU}};
}

static void a_wait_for_a_commands_output_is_no_full_pipe(void **state)
{
    (void)state;
    expect_fix(
        poll_in(FW_DESCRIPTOR_PIPE, inside("<std::process::Command>::output", FW_CODE_SYSTEM)),
        "Start the command");
    expect_fix(poll_in(FW_DESCRIPTOR_PIPE, inside("read_input", FW_CODE_SYSTEM)), "Do not block");
}

static void the_program_is_not_told_to_drop_the_drivers_round_trip(void **state)
{
    (void)state;
    expect_fix(poll_in(FW_DESCRIPTOR_WINDOW_SYSTEM, inside("glClear", FW_CODE_DRIVER)),
               "compositor");
    expect_fix(poll_in(FW_DESCRIPTOR_WINDOW_SYSTEM, inside("XSync", FW_CODE_SYSTEM)), "round trip");
}

static void a_librarys_own_mutex_is_a_held_lock_and_its_channel_is_not(void **state)
{
    (void)state;
    struct fw_cause cause = work_in("sin");
    cause.chain_length = 1;
    cause.chain[0].call_kind = FW_CALL_WAIT;
    cause.chain[0].stack = inside("std::sync::poison::mutex::Mutex<T>::lock", FW_CODE_SYSTEM);
    expect_fix(cause, "Hold the lock for less");
    cause.chain[0].stack = inside("std::sync::mpsc::Receiver<T>::recv", FW_CODE_SYSTEM);
    expect_fix(cause, "go on without this result");
    cause.chain[0].routine = true;
    expect_fix(cause, "Spread this work");
}

static void a_compile_is_advised_on_as_that_in_whichever_call(void **state)
{
    (void)state;
    struct fw_cause cause = work_in("glUseProgram");
    cause.kind = FW_CAUSE_COMPILE;
    cause.piece.name = text("glUseProgram");
    cause.piece.work = FW_WORK_COMPILE;
    expect_fix(cause, "Create each shader");
}

static void the_allocators_time_inside_a_draw_points_to_an_earlier_free(void **state)
{
    (void)state;
    struct fw_cause cause = work_in("glClear");
    cause.kind = FW_CAUSE_ALLOCATE;
    cause.piece.name = text("glClear");
    cause.piece.work = FW_WORK_ALLOCATE;
    cause.piece.call_kind = FW_CALL_DRAW;
    expect_fix(cause, "freed just before");
    cause.piece.call_kind = FW_CALL_ALLOCATE;
    expect_fix(cause, "Allocate large blocks");
}

static void a_copy_of_a_file_is_no_read(void **state)
{
    (void)state;
    expect_fix((struct fw_cause){.kind = FW_CAUSE_IO,
                                 .piece = {.name = text("sendfile64"), .resource = FW_ON_FILE}},
               "Copy the file");
}

static void a_sleep_is_advised_on_as_the_runtime_meant_it(void **state)
{
    (void)state;
    struct fw_cause cause = {.kind = FW_CAUSE_SLEEP,
                             .piece = {.name = text("epoll_wait"), .resource = FW_ON_TIMER}};
    expect_fix(cause, "time limit");
    cause.stack = inside("java.lang.Thread.sleep", FW_CODE_SYSTEM);
    expect_fix(cause, "Remove this sleep");
    cause.stack = inside("BaseEventLoop._run_once", FW_CODE_SYSTEM);
    expect_fix(cause, "event loop");
}

static void a_loader_that_starts_its_workers_is_told_to_keep_them(void **state)
{
    (void)state;
    expect_fix(work_in("_MultiProcessingDataLoaderIter.__init__"), "persistent_workers");
}

static void a_function_is_not_named_as_its_own_caller(void **state)
{
    (void)state;
    struct fw_stack_frame again = {inside("search", FW_CODE_USER), text("search"),
                                   .origin = FW_CODE_USER};
    assert_string_equal(fw_caller_of(&(struct fw_analysis){.capture = capture},
                                     fw_stacks_add(&capture->stacks, again)),
                        "update");
}

static void work_is_spread_only_if_nothing_better_is_known_and_other_frames_have_room(void **state)
{
    (void)state;
    expect_fix(work_in("__cxa_throw"), "Return an error");
    expect_fix(work_in("regcomp"), "expression once");
    struct fw_cause cause = work_in("dlopen");
    cause.piece.work = FW_WORK_API;
    expect_fix(cause, "library at start-up");
    cause = work_in("sin");
    expect_fix(cause, "Spread this work");
    cause.slow.count = 40;
    expect_fix(cause, "Make it cheaper");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wait_for_a_commands_output_is_no_full_pipe),
        cmocka_unit_test(the_program_is_not_told_to_drop_the_drivers_round_trip),
        cmocka_unit_test(a_librarys_own_mutex_is_a_held_lock_and_its_channel_is_not),
        cmocka_unit_test(the_allocators_time_inside_a_draw_points_to_an_earlier_free),
        cmocka_unit_test(a_sleep_is_advised_on_as_the_runtime_meant_it),
        cmocka_unit_test(a_loader_that_starts_its_workers_is_told_to_keep_them),
        cmocka_unit_test(a_copy_of_a_file_is_no_read),
        cmocka_unit_test(a_function_is_not_named_as_its_own_caller),
        cmocka_unit_test(a_compile_is_advised_on_as_that_in_whichever_call),
        cmocka_unit_test(work_is_spread_only_if_nothing_better_is_known_and_other_frames_have_room),
    };
    capture = fw_capture_new();
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fw_capture_free(capture);
    return failed;
}
