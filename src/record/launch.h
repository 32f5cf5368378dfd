/* launch.h: finds the probe, and starts the program with it. */
#ifndef FW_RECORD_LAUNCH_H
#define FW_RECORD_LAUNCH_H

#include <signal.h>
#include <sys/types.h>

#include "probe/entry.h"
#include "record/options.h"

/* The caller frees it. Fails with FW_TOOL_MISSING. */
char *fw_probe_folder(struct fw_error *err);
bool fw_probe_has_32_bit(const char *folder);

/* Call while this process has one thread. `mask` is the program's signal mask. `get_ready`, unless
 * NULL, is called once the program has its process, and before it runs. Returns -1 and an enum
 * fw_launch_status on failure. */
pid_t fw_launch(const char *const *argv, const char *probe_folder, const char *shared_address,
                const sigset_t *mask, void (*get_ready)(void *context), void *context,
                struct fw_error *err);

#endif
