/* doctor.h: the checks of the doctor command. */
#ifndef FW_APP_CLI_DOCTOR_H
#define FW_APP_CLI_DOCTOR_H

#include "support/base/arena.h"
#include "support/base/array.h"

struct fw_doctor_check {
    const char *name;
    bool ok;
    const char *message;
    const char *fix; /* NULL if there is nothing to do. */
};

struct fw_doctor_checks {
    FW_ARRAY(struct fw_doctor_check) items;
    struct fw_arena arena;
};

void fw_doctor_pass(struct fw_doctor_checks *checks, const char *name, const char *format, ...)
    FW_PRINTF(3, 4);
/* `fix` is static. */
void fw_doctor_fail(struct fw_doctor_checks *checks, const char *name, const char *fix,
                    const char *format, ...) FW_PRINTF(4, 5);

/* Adds those about recording on this system. Returns the command to try next. */
const char *fw_doctor_try_recording(struct fw_doctor_checks *checks);

#endif
