#include "record/schedule.h"

#include "record/sources/shared.h"
#include "support/os/clock.h"

/* From asking the program to quit to killing it, for --terminate. */
static const int64_t time_to_quit_ns = 5 * FW_NS_PER_S;

bool fw_key_inspects(const struct fw_record_options *options)
{
    return options->inspect && !options->inspect_frame;
}

bool fw_records_at_once(const struct fw_record_options *options)
{
    return options->delay_ns == 0 ||
           (options->delay_ns < 0 && (!options->hotkey || fw_key_inspects(options)));
}

static void start_capture(struct fw_schedule *schedule, int64_t start_ns)
{
    schedule->start_at_ns = 0;
    fw_session_start_and_tell(schedule->session, start_ns);
}

void fw_schedule_begin(struct fw_schedule *schedule)
{
    const struct fw_session *session = schedule->session;
    if (fw_records_at_once(session->options))
        start_capture(schedule, session->launched_ns);
    else if (session->options->delay_ns > 0)
        schedule->start_at_ns = session->launched_ns + session->options->delay_ns;
}

int64_t fw_schedule_next_ns(const struct fw_schedule *schedule)
{
    const struct fw_session *session = schedule->session;
    if (session->writer && session->options->duration_ns >= 0)
        return session->started_ns + session->options->duration_ns;
    return schedule->start_at_ns ? schedule->start_at_ns : INT64_MAX;
}

bool fw_schedule_advance(struct fw_schedule *schedule, int64_t now_ns)
{
    struct fw_session *session = schedule->session;
    if (now_ns < fw_schedule_next_ns(schedule))
        return false;
    if (!session->writer) {
        start_capture(schedule, now_ns);
    } else if (!session->options->terminate) {
        fw_session_stop_and_tell(session);
    } else {
        fw_session_stop_capture(session);
        schedule->kill_at_ns = fw_clock_ns() + time_to_quit_ns;
        return true;
    }
    return false;
}

void fw_schedule_press_key(struct fw_schedule *schedule)
{
    struct fw_session *session = schedule->session;
    bool inspects = fw_key_inspects(session->options);
    if (schedule->kill_at_ns)
        return;
    if (!session->writer)
        start_capture(schedule, fw_clock_ns());
    else if (!inspects)
        fw_session_stop_and_tell(session);
    if (inspects) {
        fw_shared_ask_inspection(session->shared);
        session->options->tell("inspecting the next frames");
    }
}

bool fw_schedule_must_kill(const struct fw_schedule *schedule, int64_t now_ns)
{
    return schedule->kill_at_ns && now_ns >= schedule->kill_at_ns;
}

bool fw_schedule_gave_up_killing(const struct fw_schedule *schedule, int64_t now_ns)
{
    return fw_schedule_must_kill(schedule, now_ns - time_to_quit_ns);
}

bool fw_schedule_may_record(const struct fw_schedule *schedule)
{
    return schedule->session->writer || schedule->start_at_ns || schedule->session->options->hotkey;
}

void fw_schedule_say_why_waiting(struct fw_schedule *schedule)
{
    const struct fw_record_options *options = schedule->session->options;
    if (!schedule->said_why_waiting)
        options->tell("%s has exited; waiting for what it started to draw", options->argv[0]);
    schedule->said_why_waiting = true;
}
