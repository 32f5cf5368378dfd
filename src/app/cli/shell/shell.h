/* shell.h: the manual page and the shells' completions, written from the command table. */
#ifndef FW_APP_CLI_SHELL_SHELL_H
#define FW_APP_CLI_SHELL_SHELL_H

#include "app/cli/command.h"
#include "support/base/arena.h"

struct fw_listed_command {
    const struct fw_command *command;
    const char *path; /* Its words after the program's name; "" for the program itself. */
    /* With the groups opened, and `choices` also set where they come from another table. */
    fw_flag_list flags;
};

/* Every command, each before its subcommands. */
struct fw_command_list {
    FW_ARRAY(struct fw_listed_command) commands;
    struct fw_arena arena;
};

struct fw_command_list fw_list_commands(void);
void fw_command_list_release(struct fw_command_list *list);

void fw_write_manual(FILE *out, const struct fw_command_list *list);
void fw_write_markdown(FILE *out, const struct fw_command_list *list);
void fw_write_bash_completion(FILE *out, const struct fw_command_list *list);
void fw_write_zsh_completion(FILE *out, const struct fw_command_list *list);
void fw_write_fish_completion(FILE *out, const struct fw_command_list *list);

#endif
