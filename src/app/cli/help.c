#include "app/cli/help.h"

#include "output/text/page.h"

enum {
    help_column = 26
};

static void print_entry(struct fw_page *page, const char *term, const char *text)
{
    fw_page_put(page, FW_STRONG, "  %s", term);
    if (page->column + 2 > help_column)
        fw_page_newline(page);
    fw_page_paragraph(page, help_column, FW_PLAIN, "%s", text);
}

static void print_flag(struct fw_page *page, const struct fw_flag *flag)
{
    struct fw_buffer term = {0}, text = {0};
    if (flag->letter)
        fw_buffer_printf(&term, "-%c, ", flag->letter);
    fw_buffer_printf(&term, "--%s", flag->name);
    if (fw_flag_takes_value(flag))
        fw_buffer_printf(&term, " %s", flag->value ? flag->value : "VALUE");
    fw_buffer_puts(&text, flag->help);
    if (flag->choices)
        fw_buffer_printf(&text, " (one of: %s)", flag->choices);
    if (flag->fallback)
        fw_buffer_printf(&text, " (default: %s)", flag->fallback);
    if (flag->required)
        fw_buffer_puts(&text, " (required)");
    print_entry(page, term.data, text.data);
    fw_buffer_release(&term);
    fw_buffer_release(&text);
}

void fw_print_help(FILE *out, const struct fw_command *command, const char *path)
{
    struct fw_page page = fw_page_open(out);
    fw_flag_list flags = fw_command_flags(command);
    fw_page_paragraph(&page, 0, FW_PLAIN, "%s.", command->summary);
    fw_page_newline(&page);
    fw_page_line(&page, FW_PLAIN, "Usage: %s%s%s%s%s", path, command->subcommands ? " COMMAND" : "",
                 flags.count || command->subcommands ? " [FLAGS]" : "",
                 command->operands ? " " : "", command->operands ? command->operands : "");
    if (command->details) {
        fw_page_newline(&page);
        fw_page_paragraph(&page, 0, FW_PLAIN, "%s", command->details);
    }
    if (flags.count || command->subcommands)
        fw_page_newline(&page);
    for (const struct fw_command *const *child = command->subcommands; child && *child; child++)
        print_entry(&page, (*child)->name, (*child)->summary);
    FW_EACH (flag, flags)
        print_flag(&page, flag);
    fw_page_newline(&page);
    fw_page_line(&page, FW_PLAIN, "Example: %s", command->example);
    FW_RELEASE(flags);
}
