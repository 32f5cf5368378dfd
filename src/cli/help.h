/* help.h: the text of --help. */
#ifndef FW_CLI_HELP_H
#define FW_CLI_HELP_H

#include "cli/command.h"

/* `path` is the command as typed: "framewhy nsight locate". */
void fw_print_help(FILE *out, const struct fw_command *command, const char *path);

#endif
