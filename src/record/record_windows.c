/* record_windows.c: follows the program from its launch to its exit, and starts and stops the
 * captures. */
#include "record/record.h"

#include "record/hotkey_windows.h"
#include "record/launch_windows.h"
#include "record/proc.h"
#include "record/schedule.h"
#include "support/os/clock.h"

/* How long the processes that the program left behind have, to start drawing. */
static const int64_t for_first_game_ns = 30 * FW_NS_PER_S, for_next_game_ns = 2 * FW_NS_PER_S;
enum {
    KEY_PERIOD_MS = 10
};

struct run {
    struct fw_session session;
    struct fw_launched program;
    bool has_exited;
    struct fw_key key;
    struct fw_schedule schedule;
    int64_t busy_ns, pumped_ns;
};

static _Atomic int64_t interrupted_ns;

/* The program shares the console, and so gets Ctrl-C itself. */
static BOOL WINAPI note_interrupt(DWORD event)
{
    (void)event;
    interrupted_ns = fw_clock_ns();
    return TRUE;
}

static BOOL CALLBACK close_window(HWND window, LPARAM list)
{
    DWORD pid = 0;
    GetWindowThreadProcessId(window, &pid);
    FW_EACH (own, *(fw_pids *)list) {
        if ((DWORD)*own == pid && IsWindowVisible(window))
            PostMessageW(window, WM_CLOSE, 0, 0);
    }
    return TRUE;
}

static void close_windows(const struct run *run)
{
    fw_pids pids = {0};
    FW_PUSH(pids, (int32_t)GetProcessId(run->program.process));
    fw_proc_descendants(&pids);
    EnumWindows(close_window, (LPARAM)&pids);
    FW_RELEASE(pids);
}

static void wait_a_little(struct run *run)
{
    if (run->has_exited) {
        Sleep(KEY_PERIOD_MS);
        return;
    }
    DWORD status = 0;
    run->has_exited = WaitForSingleObject(run->program.process, KEY_PERIOD_MS) != WAIT_TIMEOUT;
    if (!run->has_exited || run->schedule.kill_at_ns ||
        !GetExitCodeProcess(run->program.process, &status))
        return;
    run->session.result->status = (int)status;
    if (status >> 28 == STATUS_ACCESS_VIOLATION >> 28 && status != CONTROL_C_EXIT)
        run->session.fault_signal = (int)status;
}

static bool has_left_processes(void)
{
    fw_pids pids = {0};
    fw_proc_descendants(&pids);
    bool any = pids.count > 0;
    FW_RELEASE(pids);
    return any;
}

static bool is_over(struct run *run, int64_t now_ns)
{
    struct fw_session *session = &run->session;
    if (run->has_exited && !has_left_processes() && !session->processes.count)
        return true;
    if (run->schedule.kill_at_ns)
        return fw_schedule_gave_up_killing(&run->schedule, now_ns);
    /* A program without a console never gets Ctrl-C, and runs on. */
    if (interrupted_ns && (run->has_exited || now_ns - interrupted_ns > FW_NS_PER_S))
        return true;
    if (!run->has_exited || session->processes.count) {
        run->busy_ns = now_ns;
        return false;
    }
    if (!session->result->drew && now_ns - run->busy_ns > FW_NS_PER_S)
        fw_schedule_say_why_waiting(&run->schedule);
    return !fw_schedule_may_record(&run->schedule) ||
           now_ns - run->busy_ns > (session->result->drew ? for_next_game_ns : for_first_game_ns);
}

static void follow(struct run *run)
{
    struct fw_session *session = &run->session;
    run->busy_ns = session->launched_ns;
    for (;;) {
        wait_a_little(run);
        int64_t now_ns = fw_clock_ns();
        session->told_to_stop_ns = interrupted_ns;
        if (is_over(run, now_ns))
            break;
        if (fw_schedule_must_kill(&run->schedule, now_ns) &&
            !(run->program.job && TerminateJobObject(run->program.job, 1)))
            TerminateProcess(run->program.process, 1);
        if (fw_key_was_pressed(&run->key))
            fw_schedule_press_key(&run->schedule);
        else if (fw_schedule_advance(&run->schedule, now_ns))
            close_windows(run);
        if (now_ns - run->pumped_ns >= FW_PUMP_PERIOD_NS) {
            run->pumped_ns = now_ns;
            fw_session_pump(session);
        }
    }
    fw_session_stop_capture(session);
}

static bool launch(struct run *run, const struct fw_shared_memory *memory, struct fw_error *err)
{
    struct fw_session *session = &run->session;
    const struct fw_record_options *options = session->options;
    if (!fw_launch_suspended(options->argv, memory, &run->program, err))
        return false;
    session->naming = fw_naming_start();
    session->launched_ns = fw_clock_ns();
    session->collector = fw_collector_start(session->shared, (struct fw_source){0});
    if (!session->collector) {
        TerminateProcess(run->program.process, 1);
        return fw_fail_with(err, FW_TOOL_FAILED, "cannot start a thread");
    }
    if (options->hotkey)
        options->tell("press %s to start and stop recording", options->hotkey);
    fw_schedule_begin(&run->schedule);
    SetConsoleCtrlHandler(note_interrupt, TRUE);
    ResumeThread(run->program.thread);
    session->sampler = fw_sampler_start(GetProcessId(run->program.process), options->all_sensors);
    return true;
}

bool fw_record(const struct fw_record_options *options, struct fw_record_result *result,
               struct fw_error *err)
{
    *result = (struct fw_record_result){0};
    struct fw_shared_memory memory = {0};
    struct run run = {.session = {options, result}};
    struct fw_session *session = &run.session;
    if ((options->hotkey && !fw_key_named(options->hotkey, &run.key, err)) ||
        !fw_shared_open(&memory, options->frame_on, err))
        return false;
    run.schedule.session = session;
    session->shared = memory.shared;
    session->names = (struct fw_capture_names){options->output, options->argv[0]};
    bool started =
        fw_capture_file_open(&session->names, &session->file, err) && launch(&run, &memory, err);
    if (started)
        follow(&run);
    fw_session_conclude(session);
    fw_session_release(session);
    fw_shared_close(&memory);
    SetConsoleCtrlHandler(note_interrupt, FALSE);
    return started;
}
