/* live.h: samples this machine. It needs no privileges and changes nothing. */
#ifndef FW_SYSTEM_LIVE_LIVE_H
#define FW_SYSTEM_LIVE_LIVE_H

#include "model/system_state.h"
#include "system/choice.h"

struct fw_live_progress {
    const char *process; /* May be NULL. */
    double elapsed_s, total_s;
    double sm_pct, cpu_pct; /* So far; NaN if unknown. */
};

/* Zero seconds takes a snapshot. Ends early when the process does, or on fw_interrupted. Fails only
 * where no process is the one asked for. */
bool fw_live_read(struct fw_system_state *state, const struct fw_process_choice *choice,
                  double seconds, void (*progress)(const struct fw_live_progress *),
                  struct fw_error *err);

#endif
