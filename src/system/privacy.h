/* privacy.h: makes the state fit to publish. */
#ifndef FW_SYSTEM_PRIVACY_H
#define FW_SYSTEM_PRIVACY_H

#include "model/system_state.h"

/* Notes a user's or a host's name, for fw_system_anonymise. */
void fw_system_add_private(struct fw_system_state *state, const char *name, size_t length);

/* Takes those names, and UUIDs, out of every name and message, and drops the process's arguments,
 * which may hold anything. Serial numbers are never stored. */
void fw_system_anonymise(struct fw_system_state *state);

#endif
