/* sheet.h: one table of an export, read a line at a time from any place in it. */
#ifndef FW_FORMATS_GPUTRACE_SHEET_H
#define FW_FORMATS_GPUTRACE_SHEET_H

#include "formats/gputrace/cells.h"
#include "support/base/buffer.h"
#include "support/os/file.h"
#include "support/text/input.h"

struct fw_gt_sheet {
    char *path;
    struct fw_file *file; /* NULL where the export lacks this table. */
    int64_t start, size;  /* `start` is past any byte-order mark. */
    const struct fw_gt_scanner *scanner;
    char mark;       /* The decimal mark: a point, unless separators.h finds otherwise. */
    char *converted; /* The UTF-8 copy of a table in another encoding. */
};

/* `encoding` may be NULL. Succeeds where the table is absent. Close it after a failure too. */
bool fw_gt_sheet_open(struct fw_gt_sheet *sheet, const char *folder, const char *name,
                      const char *encoding, struct fw_error *err);
void fw_gt_sheet_close(struct fw_gt_sheet *sheet);

static inline struct fw_gt_cells fw_gt_sheet_cells(const struct fw_gt_sheet *sheet, size_t count)
{
    return fw_gt_cells_new(sheet->scanner, sheet->mark, count);
}

/* Appends up to `size` bytes from `offset`, with padding after them. */
bool fw_gt_sheet_read(const struct fw_gt_sheet *sheet, int64_t offset, size_t size,
                      struct fw_buffer *text, struct fw_error *err);

/* A place in a sheet, for one thread. Start from fw_gt_cursor_at_start. */
struct fw_gt_cursor {
    const struct fw_gt_sheet *sheet;
    int64_t next;   /* Where the next line starts. Set it to go elsewhere. */
    int64_t offset; /* Of the last line. */
    uint64_t line;  /* Of the last line, from 1; wrong after a move. */
    struct fw_buffer window;
    int64_t window_offset;
};

static inline struct fw_gt_cursor fw_gt_cursor_at_start(const struct fw_gt_sheet *sheet)
{
    return (struct fw_gt_cursor){.sheet = sheet, .next = sheet->start};
}

/* The next line that is not empty, without its ending. It holds until the next call. */
enum fw_step fw_gt_cursor_next(struct fw_gt_cursor *cursor, struct fw_bytes *line,
                               struct fw_error *err);
void fw_gt_cursor_release(struct fw_gt_cursor *cursor);

/* Parses the row that was read last as a name and one cell a frame. */
bool fw_gt_cursor_parse(const struct fw_gt_cursor *cursor, struct fw_bytes row,
                        struct fw_bytes *name, struct fw_gt_cells *cells, struct fw_error *err);

/* Takes the carriage returns off a line's end. */
struct fw_bytes fw_gt_line_of(const char *start, const char *end);
bool fw_gt_line_is_empty(struct fw_bytes line); /* Or nothing but tabs and spaces. */

/* Whether its first cell is that, in any letter case. */
bool fw_gt_line_has_label(struct fw_bytes line, const char *label);

/* Each words its failure and returns false. */
bool fw_gt_fail_width(const struct fw_gt_sheet *sheet, uint64_t line, size_t found, size_t expected,
                      struct fw_error *err);
bool fw_gt_fail_long_line(const struct fw_gt_sheet *sheet, uint64_t line, struct fw_error *err);

#endif
