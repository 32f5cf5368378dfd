/* explain.h: the diagnosis, for the commands that end with it. */
#ifndef FW_APP_CLI_EXPLAIN_H
#define FW_APP_CLI_EXPLAIN_H

#include "support/base/error.h"

/* Diagnoses a capture that was just saved, on standard error, ending "Saved PATH.  Next: ...". */
bool fw_cli_explain_saved(const char *path, struct fw_error *err);

#endif
