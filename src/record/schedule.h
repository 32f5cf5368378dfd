/* schedule.h: when a run's captures start and stop, and when its program is to be ended. */
#ifndef FW_RECORD_SCHEDULE_H
#define FW_RECORD_SCHEDULE_H

#include "record/session.h"

struct fw_schedule {
    struct fw_session *session;
    int64_t start_at_ns; /* 0 if no capture is due. */
    int64_t kill_at_ns;  /* 0 unless the program is being terminated. */
    bool said_why_waiting;
};

/* Whether the key asks for an inspection, and not for a capture. */
bool fw_key_inspects(const struct fw_record_options *options);
bool fw_records_at_once(const struct fw_record_options *options);

/* Once the session knows when the program was launched. */
void fw_schedule_begin(struct fw_schedule *schedule);
/* When a capture is next due to start or stop. */
int64_t fw_schedule_next_ns(const struct fw_schedule *schedule);
/* Does what is due. True if the program should now be asked to quit. */
bool fw_schedule_advance(struct fw_schedule *schedule, int64_t now_ns);
void fw_schedule_press_key(struct fw_schedule *schedule);

bool fw_schedule_must_kill(const struct fw_schedule *schedule, int64_t now_ns);
/* What runs as another user, or hangs in a driver, outlasts even that. */
bool fw_schedule_gave_up_killing(const struct fw_schedule *schedule, int64_t now_ns);
/* Whether a capture is under way, or may yet be. */
bool fw_schedule_may_record(const struct fw_schedule *schedule);
/* Only the first time. */
void fw_schedule_say_why_waiting(struct fw_schedule *schedule);

#endif
