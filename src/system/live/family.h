/* family.h: follows a process and its descendants, and sums up their use of the machine. */
#ifndef FW_SYSTEM_LIVE_FAMILY_H
#define FW_SYSTEM_LIVE_FAMILY_H

#include "model/system_state.h"

/* Takes the first reading. */
struct fw_family *fw_family_open(int64_t pid);
void fw_family_close(struct fw_family *family);

/* False once the process has ended. The costly parts are paced, unless this is the last reading. */
bool fw_family_read(struct fw_family *family, bool is_last);

bool fw_family_has(const struct fw_family *family, int64_t pid); /* Now or earlier. */
double fw_family_cpu_pct(const struct fw_family *family);        /* So far; NaN at first. */
void fw_family_report(const struct fw_family *family, struct fw_system_state *state);

#endif
