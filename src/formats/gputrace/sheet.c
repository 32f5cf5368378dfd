#include "formats/gputrace/sheet.h"

#include <stdlib.h>

#include "support/base/limits.h"
#include "support/base/units.h"
#include "support/os/filesystem.h"
#include "support/os/path.h"
#include "support/text/encoding.h"

enum {
    window_bytes = 64 * 1024
};

static bool copy_as_utf8(const char *from, const char *encoding, const char *to,
                         struct fw_error *err)
{
    struct fw_input *in = fw_input_open(from, err);
    FILE *out = in && fw_input_as_text(in, encoding, err) ? fw_file_stream(to, "w", err) : NULL;
    bool ok = out != NULL;
    for (struct fw_bytes bytes; ok && (ok = fw_input_peek(in, 1, &bytes, err)) && bytes.length;) {
        fwrite(bytes.data, 1, bytes.length, out);
        fw_input_skip(in, bytes.length);
    }
    if (out && (ferror(out) | fclose(out)) && ok)
        ok = fw_fail_at(err, from, 0, "is %s, and there is no room for a UTF-8 copy in %s",
                        encoding, to);
    fw_input_close(in);
    return ok;
}

bool fw_gt_sheet_open(struct fw_gt_sheet *sheet, const char *folder, const char *name,
                      const char *encoding, struct fw_error *err)
{
    *sheet = (struct fw_gt_sheet){
        .path = fw_path_join(folder, name), .scanner = fw_gt_scanner_choose(), .mark = '.'};
    if (!fw_exists(sheet->path))
        return true;
    if (!fw_is_file(sheet->path))
        return fw_fail_at(err, sheet->path, 0, "is not a regular file");
    char bytes[128];
    size_t mark_length;
    struct fw_bytes head = {bytes, 0};
    sheet->file = fw_file_open(sheet->path, err);
    if (!sheet->file || !fw_file_read_at(sheet->file, 0, bytes, sizeof bytes, &head.length, err))
        return false;
    if (fw_bytes_starts(head, "\xd0\xcf\x11\xe0") || fw_bytes_starts(head, "PK\x03\x04"))
        return fw_fail_at(err, sheet->path, 0,
                          "was saved as a spreadsheet workbook: save it as tab-separated text");
    const char *marked = fw_marked_encoding(head, &mark_length);
    encoding = marked ? marked : encoding;
    if (!marked && !encoding && memchr(head.data, '\0', head.length))
        return fw_fail_at(err, sheet->path, 0, "is not UTF-8: name its encoding with --encoding");
    if (!encoding || fw_encoding_is_utf8(encoding)) {
        sheet->start = (int64_t)mark_length;
    } else {
        fw_file_close(sheet->file);
        sheet->converted = fw_temporary_file(err);
        bool copied =
            sheet->converted && copy_as_utf8(sheet->path, encoding, sheet->converted, err);
        sheet->file = copied ? fw_file_open(sheet->converted, err) : NULL;
    }
    sheet->size = sheet->file ? fw_file_size(sheet->file) : 0;
    return sheet->file != NULL;
}

void fw_gt_sheet_close(struct fw_gt_sheet *sheet)
{
    fw_file_close(sheet->file);
    if (sheet->converted)
        fw_remove(sheet->converted);
    free(sheet->converted);
    free(sheet->path);
    *sheet = (struct fw_gt_sheet){0};
}

bool fw_gt_sheet_read(const struct fw_gt_sheet *sheet, int64_t offset, size_t size,
                      struct fw_buffer *text, struct fw_error *err)
{
    if ((int64_t)size > sheet->size - offset)
        size = (size_t)(sheet->size - offset);
    size_t got;
    char *room = fw_buffer_reserve(text, size + FW_GT_PADDING);
    if (!fw_file_read_at(sheet->file, offset, room, size, &got, err))
        return false;
    text->length += got;
    memset(room + got, 0, FW_GT_PADDING);
    return got == size || fw_fail_at(err, sheet->path, 0, "became shorter while it was being read");
}

struct fw_bytes fw_gt_line_of(const char *start, const char *end)
{
    while (end > start && end[-1] == '\r')
        end--;
    return (struct fw_bytes){start, (size_t)(end - start)};
}

bool fw_gt_line_is_empty(struct fw_bytes line)
{
    return !fw_bytes_trim(line).length;
}

bool fw_gt_line_has_label(struct fw_bytes line, const char *label)
{
    size_t length = strlen(label);
    return fw_bytes_starts(line, label) && (line.length == length || line.data[length] == '\t');
}

static bool read_line(struct fw_gt_cursor *cursor, struct fw_bytes *line, struct fw_error *err)
{
    const struct fw_gt_sheet *sheet = cursor->sheet;
    struct fw_buffer *window = &cursor->window;
    for (size_t wanted = window_bytes;;) {
        int64_t window_end = cursor->window_offset + (int64_t)window->length;
        if (cursor->next >= cursor->window_offset && cursor->next < window_end) {
            const char *start = window->data + (cursor->next - cursor->window_offset);
            const char *end = sheet->scanner->find_break(start, window->data + window->length);
            if (end < window->data + window->length || window_end == sheet->size) {
                *line = fw_gt_line_of(start, end);
                cursor->offset = cursor->next;
                cursor->next += end - start + 1;
                cursor->line++;
                return true;
            }
            if (end - start > FW_MAX_LINE_BYTES)
                return fw_gt_fail_long_line(sheet, cursor->line + 1, err);
            wanted = (size_t)fw_min_i64((end - start) * 2, FW_MAX_LINE_BYTES) + window_bytes;
        }
        window->length = 0;
        cursor->window_offset = cursor->next;
        if (!fw_gt_sheet_read(sheet, cursor->next, wanted, window, err))
            return false;
    }
}

enum fw_step fw_gt_cursor_next(struct fw_gt_cursor *cursor, struct fw_bytes *line,
                               struct fw_error *err)
{
    while (cursor->next < cursor->sheet->size) {
        if (!read_line(cursor, line, err))
            return FW_STEP_ERROR;
        if (!fw_gt_line_is_empty(*line))
            return FW_STEP_ROW;
    }
    return FW_STEP_END;
}

void fw_gt_cursor_release(struct fw_gt_cursor *cursor)
{
    fw_buffer_release(&cursor->window);
}

bool fw_gt_cursor_parse(const struct fw_gt_cursor *cursor, struct fw_bytes row,
                        struct fw_bytes *name, struct fw_gt_cells *cells, struct fw_error *err)
{
    const struct fw_gt_sheet *sheet = cursor->sheet;
    struct fw_bytes text;
    size_t found = fw_gt_split_row(cells, row, name, &text);
    if (found != cells->count)
        return fw_gt_fail_width(sheet, cursor->line, found, cells->count, err);
    const char *end = text.data + text.length;
    if (fw_gt_cells_parse(cells, &text.data, end) == FW_GT_PARSED)
        return true;
    return fw_fail_at(err, sheet->path, cursor->line,
                      "\"%.*s\" has \"%.*s\" for frame %zu, expected %s",
                      FW_QUOTED(fw_bytes_trim(*name)), FW_QUOTED(cells->bad), cells->bad_index,
                      fw_gt_cell_expectation(cells->bad));
}

bool fw_gt_fail_width(const struct fw_gt_sheet *sheet, uint64_t line, size_t found, size_t expected,
                      struct fw_error *err)
{
    return fw_fail_at(err, sheet->path, line, "the row has %zu values, expected %zu: %s", found,
                      expected,
                      found < expected ? "the export is cut off, or still being written"
                                       : "it is damaged, or the tables are of different captures");
}

bool fw_gt_fail_long_line(const struct fw_gt_sheet *sheet, uint64_t line, struct fw_error *err)
{
    return fw_fail_at(err, sheet->path, line, "a line is longer than the limit of %d MiB",
                      FW_MAX_LINE_BYTES >> 20);
}
