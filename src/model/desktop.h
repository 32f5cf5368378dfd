/* desktop.h: programs that draw the desktop, and so are seldom the one that a user means. */
#ifndef FW_MODEL_DESKTOP_H
#define FW_MODEL_DESKTOP_H

#include <stdbool.h>

bool fw_is_compositor(const char *name); /* In any case. Accepts NULL. */

#endif
