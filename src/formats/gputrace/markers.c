#include "formats/gputrace/markers.h"

#include <ctype.h>
#include <math.h>

#include "support/base/limits.h"
#include "support/base/numbers.h"
#include "support/base/utf8.h"

enum {
    spaces_per_level = 8
};
static const double suspect_share = 1.3;
static const double longest_ms = 1e13; /* Beyond even a time stamp. */

struct reader {
    struct fw_gt_markers *markers;
    struct fw_gt_cursor cursor, earlier;
    struct fw_gt_cells cells, earlier_cells;
    struct fw_buffer name;
    struct fw_map first_numbered; /* By parent and stem, the first such row. */
};

/* Cuts "frame.6 (main)" into "frame.", 6 and " (main)". */
static bool split_number(struct fw_bytes name, struct fw_bytes *stem, int64_t *number,
                         struct fw_bytes *rest)
{
    *stem = name;
    while (stem->length && !isdigit((unsigned char)name.data[stem->length - 1]))
        stem->length--;
    size_t end = stem->length;
    while (stem->length && isdigit((unsigned char)name.data[stem->length - 1]))
        stem->length--;
    *rest = fw_bytes_from(name, end);
    return fw_parse_i64(name.data + stem->length, end - stem->length, number);
}

static bool is_constant(const struct fw_gt_cells *cells)
{
    for (size_t i = 1; i < cells->count; i++)
        if (cells->values[i] != cells->values[0])
            return false;
    return cells->count > 1;
}

static bool ends_in_frame(struct fw_bytes stem)
{
    while (stem.length && !isalpha((unsigned char)stem.data[stem.length - 1]))
        stem.length--;
    return fw_bytes_ends(stem, "frame");
}

/* Where markers are named by frame, the first one's row holds every frame, and each later one's
 * repeats its own frame's value in every column. "Cascade 2" after "Cascade 1" does not. */
static bool repeats_a_frame(struct reader *reader, const struct fw_gt_marker *marker,
                            struct fw_bytes name)
{
    const struct fw_gt_markers *markers = reader->markers;
    struct fw_bytes stem, rest;
    int64_t number, first_number;
    if (markers->columns < 2 || !split_number(name, &stem, &number, &rest))
        return false;
    /* Short passes often take the same time, so only a root can be a frame by another name. */
    bool says_frame = ends_in_frame(stem);
    if (!says_frame && marker->depth)
        return false;
    uint64_t key = fw_hash_mix(fw_hash_mix(fw_hash_bytes(stem.data, stem.length), marker->parent),
                               fw_hash_bytes(rest.data, rest.length));
    int64_t *first = fw_map_slot(&reader->first_numbered, key);
    if (!*first)
        *first = (int64_t)markers->rows.count + 1;
    uint32_t first_row = (uint32_t)*first - 1;
    if (first_row == markers->rows.count || !is_constant(&reader->cells) ||
        !split_number(fw_bytes_of(fw_gt_marker_name(markers, first_row)), &stem, &first_number,
                      &rest) ||
        number <= first_number || number - first_number >= (int64_t)markers->columns)
        return false;
    if (says_frame)
        return true;
    struct fw_error ignored;
    if (!fw_gt_marker_durations(markers, first_row, &reader->earlier, &reader->earlier_cells,
                                &ignored) ||
        is_constant(&reader->earlier_cells))
        return false;
    double held = reader->earlier_cells.values[number - first_number];
    return held > 0 && fabs(held - reader->cells.values[0]) < 1e-3 * held;
}

/* Takes the indentation off the name. Spaces beyond one level more are the name's own. */
static void place(const struct fw_gt_markers *markers, struct fw_gt_marker *marker,
                  struct fw_bytes *name)
{
    size_t spaces = 0;
    while (spaces < name->length && name->data[spaces] == ' ')
        spaces++;
    const struct fw_gt_marker *rows = markers->rows.items;
    uint32_t parent = markers->rows.count ? (uint32_t)markers->rows.count - 1 : FW_GT_NONE;
    while (parent != FW_GT_NONE && rows[parent].depth >= spaces / spaces_per_level)
        parent = rows[parent].parent;
    marker->parent = parent;
    marker->path_hash = FW_GT_EMPTY_PATH_HASH;
    if (parent != FW_GT_NONE) {
        marker->depth = (uint16_t)(rows[parent].depth + 1);
        marker->is_repeat = rows[parent].is_repeat;
        marker->path_hash = fw_gt_hash_path(rows[parent].path_hash, fw_bytes_of("/"));
    }
    *name = fw_bytes_from(*name, (size_t)marker->depth * spaces_per_level);
    marker->path_hash = fw_gt_hash_path(marker->path_hash, *name);
}

/* Returns whether there were any. */
static bool clear_stamps(const struct fw_gt_markers *markers, struct fw_gt_cells *cells)
{
    bool any = false;
    for (size_t i = 0; i < cells->count; i++) {
        if (cells->values[i] > markers->stamp_ms && cells->values[i] <= longest_ms) {
            cells->values[i] = NAN;
            any = true;
        }
    }
    return any;
}

static bool add_row(struct reader *reader, struct fw_bytes name, struct fw_error *err)
{
    struct fw_gt_markers *markers = reader->markers;
    struct fw_gt_marker marker = {.offset = reader->cursor.offset, .is_leaf = true};
    place(markers, &marker, &name);
    if (marker.depth >= FW_MAX_MARKER_DEPTH)
        return fw_fail_at(err, markers->sheet.path, reader->cursor.line,
                          "markers are nested deeper than the limit of %d", FW_MAX_MARKER_DEPTH);
    bool has_stamps = clear_stamps(markers, &reader->cells);
    for (size_t i = 0; i < reader->cells.count; i++) {
        double ms = reader->cells.values[i];
        if (isnan(ms))
            continue;
        if (ms < 0 || ms > longest_ms)
            return fw_fail_at(err, markers->sheet.path, reader->cursor.line,
                              "\"%.*s\" takes %g ms in frame %zu, which is no duration",
                              FW_QUOTED(name), ms, i);
        marker.instances++;
        marker.total_ms += ms;
        marker.max_ms = marker.max_ms > ms ? marker.max_ms : ms;
    }
    marker.name = fw_intern(&markers->names, name.data, name.length);
    markers->undecoded |= fw_utf8_valid_length(name.data, name.length) < name.length;
    marker.is_repeat = marker.is_repeat || repeats_a_frame(reader, &marker, name);
    marker.is_suspect = !marker.is_repeat && (has_stamps || marker.total_ms > markers->stamp_ms);

    markers->tabs_in_names |= memchr(name.data, '\t', name.length) != NULL;
    markers->repeats += marker.is_repeat;
    markers->suspects += marker.is_suspect;
    if (marker.depth >= markers->depths)
        markers->depths = marker.depth + 1U;
    if (marker.parent != FW_GT_NONE)
        markers->rows.items[marker.parent].is_leaf = false;
    FW_PUSH(markers->rows, marker);
    return true;
}

/* A spreadsheet quotes a name that holds a comma or a quote, indentation and all. */
static struct fw_bytes unquote_nested(struct fw_buffer *name)
{
    struct fw_bytes text = {fw_buffer_text(name), name->length};
    if (!fw_bytes_starts(text, "\"        ") || text.data[text.length - 1] != '"')
        return text;
    size_t length = 0;
    for (size_t i = 1; i + 1 < text.length; i++) {
        i += text.data[i] == '"' && text.data[i + 1] == '"';
        name->data[length++] = text.data[i];
    }
    return (struct fw_bytes){name->data, length};
}

static bool read_rows(struct reader *reader, struct fw_error *err)
{
    const struct fw_gt_markers *markers = reader->markers;
    struct fw_bytes row, name;
    enum fw_step step;
    while ((step = fw_gt_cursor_next(&reader->cursor, &row, err)) == FW_STEP_ROW) {
        /* A line without cells is the start of a name that holds a line break. */
        if (markers->columns && !memchr(row.data, '\t', row.length)) {
            fw_buffer_append(&reader->name, row.data, row.length);
            fw_buffer_putc(&reader->name, '\n');
            if (reader->name.length > FW_MAX_LINE_BYTES)
                return fw_gt_fail_long_line(&markers->sheet, reader->cursor.line, err);
            continue;
        }
        if (!fw_gt_cursor_parse(&reader->cursor, row, &name, &reader->cells, err))
            return false;
        fw_buffer_append(&reader->name, name.data, name.length);
        if (!add_row(reader, unquote_nested(&reader->name), err))
            return false;
        fw_buffer_truncate(&reader->name, 0);
    }
    if (step == FW_STEP_END && reader->name.length)
        return fw_gt_fail_width(&markers->sheet, reader->cursor.line, 0, markers->columns, err);
    return step == FW_STEP_END;
}

static bool read_header(struct reader *reader, size_t frame_count, struct fw_error *err)
{
    struct fw_gt_markers *markers = reader->markers;
    const char *path = markers->sheet.path;
    struct fw_bytes header;
    enum fw_step step = fw_gt_cursor_next(&reader->cursor, &header, err);
    if (step != FW_STEP_ROW)
        return step == FW_STEP_END &&
               fw_fail_at(err, path, 0, "is empty: the export is cut off, or still being written");
    header = fw_bytes_trim(header);
    if (!fw_gt_line_has_label(header, "event_text"))
        return fw_fail_at(err, path, reader->cursor.line,
                          "starts with \"%.*s\", expected event_text and a tab", FW_QUOTED(header));
    markers->columns =
        fw_gt_count_tabs(markers->sheet.scanner, header.data, header.data + header.length);
    bool is_whole = !markers->columns || fw_bytes_ends(header, "time_ms");
    bool stands_alone = reader->cursor.next >= markers->sheet.size;
    if (!is_whole && stands_alone)
        return fw_fail_at(err, path, reader->cursor.line, "the export is cut off in the header");
    if (frame_count && markers->columns != frame_count && !stands_alone)
        return fw_fail_at(err, path, reader->cursor.line,
                          "has %zu frames, but FRAME.xls has %zu: one is cut off, or they are of "
                          "different captures",
                          markers->columns, frame_count);
    return true;
}

bool fw_gt_markers_read(struct fw_gt_markers *markers, size_t frame_count, double frames_ms,
                        struct fw_error *err)
{
    if (!markers->sheet.file)
        return true;
    struct reader reader = {.markers = markers};
    markers->stamp_ms = frames_ms > 0 ? suspect_share * frames_ms : INFINITY;
    reader.cursor = reader.earlier = fw_gt_cursor_at_start(&markers->sheet);
    bool ok = read_header(&reader, frame_count, err);
    reader.cells = fw_gt_sheet_cells(&markers->sheet, markers->columns);
    reader.earlier_cells = fw_gt_sheet_cells(&markers->sheet, markers->columns);
    ok = ok && read_rows(&reader, err);
    fw_gt_cells_release(&reader.cells);
    fw_gt_cells_release(&reader.earlier_cells);
    fw_gt_cursor_release(&reader.cursor);
    fw_gt_cursor_release(&reader.earlier);
    fw_buffer_release(&reader.name);
    fw_map_release(&reader.first_numbered);
    return ok;
}

void fw_gt_markers_release(struct fw_gt_markers *markers)
{
    fw_gt_sheet_close(&markers->sheet);
    FW_RELEASE(markers->rows);
    fw_strings_release(&markers->names);
}

bool fw_gt_marker_durations(const struct fw_gt_markers *markers, uint32_t row,
                            struct fw_gt_cursor *cursor, struct fw_gt_cells *cells,
                            struct fw_error *err)
{
    struct fw_bytes line, name;
    cursor->next = markers->rows.items[row].offset;
    if (fw_gt_cursor_next(cursor, &line, err) != FW_STEP_ROW ||
        !fw_gt_cursor_parse(cursor, line, &name, cells, err))
        return fw_fail_at(err, markers->sheet.path, 0, "changed while it was being read");
    if (markers->rows.items[row].is_suspect)
        clear_stamps(markers, cells);
    return true;
}

const char *fw_gt_marker_path(const struct fw_gt_markers *markers, uint32_t row,
                              struct fw_buffer *path)
{
    fw_buffer_truncate(path, 0);
    if (row == FW_GT_NONE)
        return "";
    uint32_t parent = markers->rows.items[row].parent;
    if (parent != FW_GT_NONE) {
        fw_gt_marker_path(markers, parent, path);
        fw_buffer_putc(path, '/');
    }
    fw_buffer_puts(path, fw_gt_marker_name(markers, row));
    return fw_buffer_text(path);
}
