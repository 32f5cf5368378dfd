#include "output/text/page.h"

#include <string.h>

#include "support/base/utf8.h"
#include "support/os/terminal.h"
#include "support/text/escape.h"

enum {
    widest_page = 110,
    unknown_page = 100, /* Some pseudo-terminals have no size. */
    no_wrapping = 1 << 20
};

static const char *const colours[] = {
    [FW_STRONG] = "1", [FW_FAINT] = "2", [FW_BAD] = "1;31",
    [FW_WARN] = "33",  [FW_GOOD] = "32", [FW_CODE] = "36",
};

struct fw_page fw_page_open(FILE *out)
{
    int width = fw_terminal_is(out) ? fw_terminal_width(out) : no_wrapping;
    width = width > 0 ? width : unknown_page;
    return (struct fw_page){
        .out = out,
        .colour = fw_terminal_has_colour(out),
        .width = width > widest_page && width != no_wrapping ? widest_page : width,
    };
}

FW_PRINTF(1, 0) static struct fw_buffer escaped(const char *format, va_list args)
{
    struct fw_buffer raw = {0}, safe = {0};
    fw_buffer_vprintf(&raw, format, args);
    fw_buffer_puts(&safe, "");
    fw_escape_terminal(&safe, fw_buffer_text(&raw), false);
    fw_buffer_release(&raw);
    return safe;
}

static void write_styled(struct fw_page *page, enum fw_style style, const char *text)
{
    page->column += (int)fw_utf8_characters(text);
    if (!page->out)
        return;
    if (page->colour && style != FW_PLAIN && *text)
        fprintf(page->out, "\033[%sm%s\033[0m", colours[style], text);
    else
        fputs(text, page->out);
}

void fw_page_newline(struct fw_page *page)
{
    page->rows += 1 + (page->column > 0 ? (page->column - 1) / page->width : 0);
    write_styled(page, FW_PLAIN, "\n");
    page->column = 0;
}

void fw_page_put(struct fw_page *page, enum fw_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct fw_buffer text = escaped(format, args);
    va_end(args);
    write_styled(page, style, text.data);
    fw_buffer_release(&text);
}

void fw_page_line(struct fw_page *page, enum fw_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct fw_buffer text = escaped(format, args);
    va_end(args);
    write_styled(page, style, text.data);
    fw_page_newline(page);
    fw_buffer_release(&text);
}

/* The space at which to end the line, or NULL if the rest fits or cannot be broken. */
static char *line_break(char *text, int room)
{
    char *limit = text + fw_utf8_prefix(text, room > 20 ? (size_t)room : 20);
    if (!*limit)
        return NULL;
    for (char *at = limit; at > text; at--)
        if (*at == ' ')
            return at;
    return strchr(limit, ' ');
}

void fw_page_paragraph(struct fw_page *page, int indent, enum fw_style style, const char *format,
                       ...)
{
    va_list args;
    va_start(args, format);
    struct fw_buffer text = escaped(format, args);
    va_end(args);
    for (char *rest = text.data; rest;) {
        while (page->column < indent)
            write_styled(page, FW_PLAIN, " ");
        char *space = line_break(rest, page->width - page->column);
        if (space)
            *space++ = '\0';
        write_styled(page, style, rest);
        fw_page_newline(page);
        rest = space;
    }
    fw_buffer_release(&text);
}
