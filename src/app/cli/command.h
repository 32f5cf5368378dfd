/* command.h: a command is defined once; parsing, help, completions and the manual follow from it.
 */
#ifndef FW_APP_CLI_COMMAND_H
#define FW_APP_CLI_COMMAND_H

#include <stddef.h>

#include "support/base/array.h"
#include "support/base/error.h"

/* Borrowed from the command line. A NULL follows the last, as in argv. */
typedef FW_ARRAY(const char *) fw_words;

/* Each names the type of its field. A flag that is not given takes its fallback, or else the value
 * shown here. */
enum fw_flag_type {
    FW_SWITCH,  /* bool; false */
    FW_TEXT,    /* const char *; NULL */
    FW_PATH,    /* The same, for a file that is written. */
    FW_COUNT,   /* int64_t, not negative; -1 */
    FW_NUMBER,  /* double, not negative; NaN */
    FW_LIST,    /* fw_words, one for each time that the flag is given */
    FW_PATHS,   /* The same for files. After the operands it takes every word up to a flag. */
    FW_DIVIDER, /* int64_t, the number of operands before the flag; -1 */
    FW_GROUP,   /* No flag: the flags of `group`, for the structure at `offset`. */
};

struct fw_flag {
    const char *name; /* Without the dashes. */
    char letter;      /* For a short form, as -o. */
    enum fw_flag_type type;
    size_t offset;
    const char *value; /* What help calls the value: "FILE", "N". */
    const char *fallback;
    const char *choices; /* Separated by spaces; NULL allows anything. */
    bool required;
    const char *help;
    const struct fw_flag *group;
};

static inline bool fw_flag_takes_value(const struct fw_flag *flag)
{
    return flag->type != FW_SWITCH && flag->type != FW_DIVIDER;
}

static inline bool fw_flag_takes_files(const struct fw_flag *flag)
{
    return flag->type == FW_PATH || flag->type == FW_PATHS;
}

#define FW_ANY_NUMBER SIZE_MAX

/* What `mcp` needs to be allowed before it offers a command. */
enum fw_tool {
    FW_NO_TOOL,
    FW_TOOL_READS, /* Its FW_PATH flags still need the right to write. */
    FW_TOOL_WRITES,
    FW_TOOL_RUNS,
};

struct fw_command {
    const char *name;
    const char *summary;
    const char *details;  /* Optional: a paragraph for --help and the manual. */
    const char *operands; /* For the usage line: "FILE N". */
    size_t min_operands, max_operands;
    bool operands_are_a_program; /* The first operand ends our flags. */
    enum fw_tool tool;
    const char *example;
    const struct fw_flag *flags; /* Ends with {0}; may be NULL. */
    size_t args_size;
    /* Returns the exit status. If it fills `err`, main prints the message. */
    int (*run)(const void *args, const fw_words *operands, struct fw_error *err);
    const struct fw_command *const *subcommands; /* Instead of `run`; ends with NULL. */
};

/* The program itself, whose subcommands are the commands. */
extern const struct fw_command fw_program;

typedef FW_ARRAY(struct fw_flag) fw_flag_list;

/* The command's flags with groups opened and offsets resolved. Release with FW_RELEASE. */
fw_flag_list fw_command_flags(const struct fw_command *command);

#endif
