/* record.c: follows the program from its launch to its exit, and starts and stops the captures. */
#include "record/record.h"

#include <errno.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/hotkey.h"
#include "record/launch.h"
#include "record/leftovers.h"
#include "record/proc.h"
#include "record/schedule.h"
#include "record/signals.h"
#include "record/sources/shared.h"
#include "support/os/clock.h"

struct run {
    struct fw_session session;
    pid_t child;       /* 0 once it has exited. */
    bool has_children; /* Which include the processes that it left behind. */
    struct fw_schedule schedule;
    struct fw_leftovers leftovers;
    struct fw_hotkey *hotkey;
    struct fw_helper *witness;
};

static void pass_on(struct run *run, int number)
{
    if (fw_signal_asks_to_end(number))
        run->session.told_to_stop_ns = fw_clock_ns();
    fw_pass_signal_on(run->witness, number, run->child);
}

static void signal_descendants(int number)
{
    fw_pids pids = {0};
    fw_proc_descendants(&pids);
    FW_EACH (pid, pids)
        kill(*pid, number);
    FW_RELEASE(pids);
}

static void wait_for_signal(struct run *run)
{
    int64_t due_ns =
        fw_min_i64(fw_schedule_next_ns(&run->schedule), run->session.obstacles.next_ns);
    int64_t wait_ns = fw_min_i64(FW_PUMP_PERIOD_NS, due_ns - fw_clock_ns());
    sigset_t signals = fw_heeded_signals();
    int number =
        sigtimedwait(&signals, NULL, &(struct timespec){.tv_nsec = fw_max_i64(wait_ns, 0)});
    if (number == SIGUSR1)
        fw_schedule_press_key(&run->schedule);
    else if (number > 0 && !fw_signal_is_own_affair(number))
        pass_on(run, number);
}

/* A shell reports its command's signal in its own exit status. */
static int fault_in(int status)
{
    int number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status) - 128;
    bool is_fault = number == SIGSEGV || number == SIGABRT || number == SIGBUS ||
                    number == SIGILL || number == SIGFPE || number == SIGSYS || number == SIGTRAP;
    return is_fault ? number : 0;
}

static void reap(struct run *run)
{
    struct fw_record_result *result = run->session.result;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        bool drew = fw_map_find(&run->session.obstacles.recorded, (uint32_t)pid) != NULL;
        if ((drew || pid == run->child) && fault_in(status))
            run->session.fault_signal = fault_in(status);
        if (pid != run->child)
            continue;
        run->child = 0;
        if (run->schedule.kill_at_ns)
            continue;
        result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        result->status = result->signal ? 128 + result->signal : WEXITSTATUS(status);
    }
    run->has_children = pid == 0;
}

static bool has_waited_enough(struct run *run, int64_t now_ns)
{
    struct fw_session *session = &run->session;
    struct fw_leftovers *leftovers = &run->leftovers;
    enum fw_wait wait = fw_leftovers_judge(leftovers, session->result->drew, now_ns);
    if (now_ns - leftovers->busy_ns > FW_NS_PER_S &&
        (!session->result->drew || leftovers->underway_ns == now_ns))
        fw_schedule_say_why_waiting(&run->schedule);
    if (wait == FW_WAIT_GIVEN_UP)
        fw_session_note(session, FW_WARNING_NOT_RECORDED,
                        "recording ended while %s was still at work, %.0f s after the program; "
                        "whatever it draws or starts later is not recorded",
                        leftovers->underway, (double)(now_ns - leftovers->busy_ns) / 1e9);
    return wait != FW_WAIT_ON;
}

static bool is_over(struct run *run, int64_t now_ns)
{
    if (!run->child && !run->has_children)
        return true;
    if (run->schedule.kill_at_ns)
        return fw_schedule_gave_up_killing(&run->schedule, now_ns);
    if (!run->child && run->session.told_to_stop_ns)
        return true;
    if (run->child || run->session.processes.count) {
        run->leftovers.busy_ns = now_ns;
        return false;
    }
    return !fw_schedule_may_record(&run->schedule) || has_waited_enough(run, now_ns);
}

static void follow(struct run *run)
{
    struct fw_session *session = &run->session;

    run->leftovers.busy_ns = session->launched_ns;
    for (;;) {
        wait_for_signal(run);
        reap(run);
        int64_t now_ns = fw_clock_ns();
        if (is_over(run, now_ns))
            break;
        if (fw_schedule_must_kill(&run->schedule, now_ns))
            signal_descendants(SIGKILL);
        if (fw_schedule_advance(&run->schedule, now_ns))
            signal_descendants(SIGTERM);
        fw_session_pump(session);
    }
    fw_session_stop_capture(session);
}

static bool prepare_hotkey(struct run *run, struct fw_error *err)
{
    const struct fw_record_options *options = run->session.options;
    if (!options->hotkey)
        return true;
    struct fw_error why = {0};
    run->hotkey = fw_hotkey_open(options->hotkey, &why);
    if (why.status == FW_BAD_INPUT)
        return fw_fail(err, "%s", why.message);
    const char *deed =
        fw_key_inspects(options) ? "inspect a few frames" : "start and stop recording";
    if (run->hotkey)
        options->tell("press %s to %s, or run: kill -USR1 %d", options->hotkey, deed, getpid());
    else
        options->warn("cannot listen for %s: %s. To %s, run: kill -USR1 %d", options->hotkey,
                      why.message, deed, getpid());
    return true;
}

/* A short program could otherwise end before anything had looked at it. */
static void get_ready(void *context)
{
    struct run *run = context;
    struct fw_session *session = &run->session;
    run->witness = fw_witness_start();
    session->naming = fw_naming_start();
    /* libdw would otherwise fetch debug files from the network, in the middle of the run. */
    unsetenv("DEBUGINFOD_URLS");
    session->collector = fw_collector_start(session->shared, (struct fw_source){0});
    session->launched_ns = fw_clock_ns();
}

static bool launch(struct run *run, const char *shared_address, const sigset_t *program_mask,
                   struct fw_error *err)
{
    struct fw_session *session = &run->session;
    const struct fw_record_options *options = session->options;
    char *folder = fw_probe_folder(err);
    if (!folder)
        return false;
    if (options->inspect)
        fw_shared_plan_inspection(session->shared, options->inspect_frame, options->experiments);
    fw_shared_set_recording(session->shared, fw_records_at_once(options));
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    run->child =
        fw_launch(options->argv, folder, shared_address, program_mask, get_ready, run, err);
    free(folder);
    if (run->child < 0)
        return false;

    if (!session->collector) {
        kill(run->child, SIGKILL);
        return fw_fail_with(err, FW_TOOL_FAILED, "cannot start a thread");
    }
    session->sampler = fw_sampler_start(run->child, options->all_sensors);
    if (run->hotkey)
        fw_hotkey_listen(run->hotkey);
    /* Unlike the collector, this thread can wait for a core instead of taking the program's. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 3);
    fw_schedule_begin(&run->schedule);
    return true;
}

bool fw_record(const struct fw_record_options *options, struct fw_record_result *result,
               struct fw_error *err)
{
    *result = (struct fw_record_result){0};
    struct fw_shared_memory memory = {0};
    if (!fw_shared_open(&memory, options->frame_on, err))
        return false;
    if (options->file_names)
        fw_shared_ask_for_file_names(memory.shared);
    if (options->headless)
        fw_shared_record_every_process(memory.shared);
    struct run run = {.session = {options, result, memory.shared}};
    struct fw_session *session = &run.session;
    run.schedule.session = session;
    session->obstacles.shared_id = (int)strtol(memory.address, NULL, 16);
    session->names = (struct fw_capture_names){options->output, options->argv[0]};
    sigset_t signals = fw_heeded_signals(), program_mask;
    sigaddset(&signals, SIGCONT); /* It stays pending, for stalls.c to find. */
    sigprocmask(SIG_BLOCK, &signals, &program_mask);

    bool started = fw_capture_file_open(&session->names, &session->file, err) &&
                   prepare_hotkey(&run, err) && launch(&run, memory.address, &program_mask, err);
    if (started)
        follow(&run);
    fw_session_conclude(session);
    fw_helper_stop(run.witness);
    fw_hotkey_close(run.hotkey);
    fw_session_release(session);
    fw_shared_close(&memory);
    fw_stop_heeding_signals();
    return started;
}
