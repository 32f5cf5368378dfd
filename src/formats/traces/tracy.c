/* The CSV files of tracy-csvexport. It quotes nothing, so the shared table reader does not fit:
 * a row is split by finding its run of numbers. */
#include <inttypes.h>

#include "formats/traces/trace.h"
#include "support/base/numbers.h"

#define EXPORT_COMMAND "`tracy-csvexport -u capture.tracy > zones.csv`"

enum table {
    table_zones,
    table_gpu_zones,
    table_totals,
};

struct reader {
    struct fw_trace trace;
    enum table table;
    char separator[9];
    size_t number_count; /* The numeric columns that follow src_file. */
    bool has_text;       /* A column of free text follows them. */
    FW_ARRAY(struct fw_bytes) fields;
    uint64_t rows, line;
    bool text_is_open; /* The last row's text may go on in the next line. */
};

/* A file that went through a spreadsheet or another CSV writer may have gained quotes. */
static struct fw_bytes unquoted(struct fw_bytes field)
{
    return fw_bytes_unquote(fw_bytes_trim(field));
}

static bool is_messages_header(struct fw_bytes line)
{
    return (fw_bytes_starts(line, "MessageName") && fw_bytes_find(line, "total_ns")) ||
           fw_bytes_starts(line, "There are currently no messages!");
}

/* What stands between "name" and "src_file"; empty if the line is no header. */
static struct fw_bytes separator_of(struct fw_bytes line)
{
    size_t quotes = line.length && line.data[0] == '"';
    const char *second = fw_bytes_find(line, "src_file");
    if (!second || !fw_bytes_starts(fw_bytes_from(line, quotes), "name") ||
        (size_t)(second - line.data) <= 4 + 3 * quotes)
        return (struct fw_bytes){0};
    size_t length = (size_t)(second - line.data) - 4 - 3 * quotes;
    struct fw_bytes separator = {line.data + 4 + 2 * quotes, length <= 8 ? length : 0};
    return fw_bytes_trim(separator).length ? fw_bytes_trim(separator) : separator;
}

static bool is_header(struct fw_bytes line)
{
    line = fw_bytes_trim(line);
    return separator_of(line).length || is_messages_header(line) ||
           (fw_bytes_find(line, "ns_since_start") && fw_bytes_find(line, "exec_time_ns"));
}

enum {
    max_title_lines = 20
};

static bool probe_tracy(struct fw_bytes head)
{
    struct fw_bytes line;
    for (int i = 0; i <= max_title_lines && fw_bytes_next_line(&head, &line); i++)
        if (is_header(line))
            return true;
    return false;
}

static void split(struct reader *r, const char *text)
{
    size_t step = strlen(r->separator);
    r->fields.count = 0;
    for (const char *end; (end = strstr(text, r->separator)); text = end + step)
        FW_PUSH(r->fields, (struct fw_bytes){text, (size_t)(end - text)});
    FW_PUSH(r->fields, fw_bytes_of(text));
}

static void drop_empty_tail(struct reader *r)
{
    while (r->fields.count && !unquoted(r->fields.items[r->fields.count - 1]).length)
        r->fields.count--;
}

static bool columns_are(const struct reader *r, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (2 + i >= r->fields.count || !fw_bytes_is(unquoted(r->fields.items[2 + i]), names[i]))
            return false;
    return true;
}

static bool fail_on_columns(const struct reader *r, uint64_t line, struct fw_error *err)
{
    return fw_fail_at(err, r->trace.path, line,
                      "these are not the columns that " EXPORT_COMMAND " writes, in its order");
}

static bool read_header(struct reader *r, struct fw_input *in, struct fw_error *err)
{
    static const char *const zones[] = {"src_line", "ns_since_start", "exec_time_ns", "thread"};
    static const char *const gpu[] = {"Time from start of program", "GPU execution time"};
    static const char *const totals[] = {"src_line", "total_ns", "total_perc", "counts"};
    struct fw_line line;
    do {
        enum fw_step step = fw_input_line(in, &line, err);
        if (step == FW_STEP_ERROR)
            return false;
        if (step == FW_STEP_END || line.number > max_title_lines + 1)
            return fw_fail_at(err, r->trace.path, 1, "expected the header of " EXPORT_COMMAND);
    } while (!is_header((struct fw_bytes){line.text, line.length}));

    struct fw_bytes separator = separator_of(fw_bytes_trim(fw_bytes_of(line.text)));
    if (!separator.length && fw_bytes_find(fw_bytes_of(line.text), "exec_time_ns"))
        return fail_on_columns(r, line.number, err);
    if (!separator.length)
        return fw_fail_at(
            err, r->trace.path, 0,
            "holds Tracy's messages, and no zones. Export those with " EXPORT_COMMAND);
    memcpy(r->separator, separator.data, separator.length);
    split(r, line.text);
    drop_empty_tail(r);
    size_t columns = r->fields.count - 2;
    /* Columns that a user has added after Tracy's are passed over, as its own text is. */
    r->number_count = columns_are(r, zones, 4)   ? 4
                      : columns_are(r, zones, 3) ? 3
                      : columns_are(r, gpu, 2)   ? 2
                                                 : columns;
    r->has_text = columns > r->number_count;
    if (columns_are(r, zones, 3))
        r->table = table_zones;
    else if (columns_are(r, gpu, 2))
        r->table = table_gpu_zones;
    else if (columns > 5 && columns_are(r, totals, 4))
        r->table = table_totals;
    else
        return fail_on_columns(r, line.number, err);
    return true;
}

static bool integer_at(const struct reader *r, size_t index, int64_t *value)
{
    struct fw_bytes field = unquoted(r->fields.items[index]);
    /* A data frame writes 7.0 for 7 in a column that has gaps, as plots leave. */
    field.length -= fw_bytes_ends(field, ".0") ? 2 : 0;
    return fw_parse_i64(field.data, field.length, value) && *value >= -FW_MAX_TIME_NS / 2 &&
           *value <= FW_MAX_TIME_NS / 2;
}

static fw_str intern(struct reader *r, struct fw_bytes text)
{
    text = unquoted(text);
    return fw_intern(&r->trace.capture->strings, text.data, text.length);
}

/* All the fields before `end`, with the separators between them. */
static fw_str name_before(struct reader *r, size_t end)
{
    const struct fw_bytes *first = r->fields.items, *last = first + end - 1;
    return intern(
        r, (struct fw_bytes){first->data, (size_t)(last->data - first->data) + last->length});
}

/* Gives the index of src_file, or 0 if the line is no row, and the first four numbers. */
static size_t find_numbers(const struct reader *r, int64_t numbers[4])
{
    if (r->fields.count < r->number_count + 2)
        return 0;
    size_t last = r->fields.count - r->number_count - 1;
    for (size_t file = r->has_text ? 1 : last; file <= last; file++) {
        bool fits = !integer_at(r, file, &numbers[0]);
        for (size_t i = 0; fits && i < r->number_count && i < 4; i++)
            fits = (r->table == table_totals && i == 2) || integer_at(r, file + 1 + i, &numbers[i]);
        if (fits)
            return file;
    }
    return 0;
}

/* "Prims,,,2118174311,,,1000.000000": no file, line, length or thread. */
static bool add_plot_point(struct reader *r)
{
    if (r->table != table_zones || r->fields.count < 7)
        return false;
    size_t file = r->fields.count - 6;
    const struct fw_bytes *fields = &r->fields.items[file];
    struct fw_counter_point point;
    if (unquoted(fields[0]).length || unquoted(fields[1]).length || unquoted(fields[3]).length ||
        unquoted(fields[4]).length || !integer_at(r, file + 2, &point.time_ns))
        return false;
    struct fw_bytes value = unquoted(fields[5]);
    char mark = memchr(value.data, ',', value.length) ? ',' : '.';
    if (fw_parse_double_with(value.data, value.length, mark, &point.value))
        fw_trace_add_point(&r->trace, 0, FW_COUNTER_OTHER, name_before(r, file), point);
    return true;
}

static void add_totals(struct reader *r, fw_str name, int64_t total_ns, int64_t count)
{
    struct fw_span traits = fw_trace_zone(&r->trace, 0, name, 0, 0);
    FW_PUSH(r->trace.capture->timeline.call_counts,
            (struct fw_call_count){.time_ns = 1,
                                   .total_ns = total_ns,
                                   .name = name,
                                   .count = (uint32_t)fw_min_i64(count, UINT32_MAX),
                                   .kind = traits.kind});
}

static bool add_row(struct reader *r, size_t file, const int64_t numbers[4], struct fw_error *err)
{
    struct fw_timeline *timeline = &r->trace.capture->timeline;
    fw_str name = name_before(r, file);
    int64_t length_ns = numbers[r->table == table_zones ? 2 : 1];
    if (length_ns < 0 || (r->table == table_totals && numbers[3] < 0))
        return fw_fail_at(err, r->trace.path, r->line, "a zone's time or count is negative");
    r->rows++;
    if (r->table == table_totals) {
        add_totals(r, name, length_ns, numbers[3]);
    } else if (r->table == table_gpu_zones) {
        uint32_t queue = fw_trace_queue(&r->trace, 0, 0, "GPU");
        FW_PUSH(timeline->gpu_spans, (struct fw_gpu_span){numbers[0], numbers[0] + length_ns,
                                                          numbers[0], name, queue, FW_GPU_MARKER});
    } else {
        uint32_t thread = fw_trace_thread(&r->trace, 0, (uint64_t)numbers[3], numbers[3], err);
        if (thread == FW_NO_THREAD)
            return false;
        struct fw_span span =
            fw_trace_zone(&r->trace, thread, name, numbers[1], numbers[1] + length_ns);
        span.stack =
            fw_trace_source_line(&r->trace, name, intern(r, r->fields.items[file]), numbers[0]);
        FW_PUSH(timeline->spans, span);
    }
    return true;
}

/* A damaged row must not pass for the rest of a zone's text: it has a file, and then a line. */
static bool resembles_row(const struct reader *r)
{
    int64_t line;
    for (size_t file = 1; file + r->number_count < r->fields.count; file++)
        if (memchr(r->fields.items[file].data, '.', r->fields.items[file].length) &&
            integer_at(r, file + 1, &line))
            return true;
    return false;
}

static bool read_line(struct reader *r, const struct fw_line *line, struct fw_error *err)
{
    int64_t numbers[4] = {0};
    r->line = line->number;
    split(r, line->text);
    drop_empty_tail(r);
    if (!r->fields.count || fw_bytes_is(fw_bytes_trim(fw_bytes_of(line->text)), "```") ||
        add_plot_point(r))
        return true;
    size_t file = find_numbers(r, numbers);
    if (file) {
        r->text_is_open = r->has_text && r->fields.count > file + 1 + r->number_count;
        return add_row(r, file, numbers, err);
    }
    if (is_header(fw_bytes_of(line->text)) || (r->text_is_open && line->ended && !resembles_row(r)))
        return true;
    if (line->ended)
        return fw_fail_at(err, r->trace.path, line->number,
                          "expected a zone's name, its file and %d whole numbers, not \"%.80s\"",
                          (int)r->number_count, line->text);
    fw_capture_add_warning(r->trace.capture, FW_WARNING_CUT_OFF,
                           "%s:%" PRIu64 ": the last row is cut off; left out.", r->trace.path,
                           line->number);
    return true;
}

/* A thread's zones nest to the nanosecond. Cut to their self times, many end inside a child. */
static bool holds_self_times(struct fw_capture *capture)
{
    typedef FW_ARRAY(int64_t) open_ends;
    open_ends *threads = fw_alloc(capture->threads.count, sizeof *threads);
    size_t crossings = 0;
    fw_timeline_sort(&capture->timeline);
    FW_EACH (span, capture->timeline.spans) {
        open_ends *ends = &threads[span->thread];
        while (ends->count && ends->items[ends->count - 1] <= span->start_ns)
            ends->count--;
        crossings += ends->count && ends->items[ends->count - 1] < span->end_ns;
        FW_PUSH(*ends, span->end_ns);
    }
    for (size_t i = 0; i < capture->threads.count; i++)
        FW_RELEASE(threads[i]);
    free(threads);
    return crossings > 2 && crossings > capture->timeline.spans.count / 1000;
}

static bool finish(struct reader *r, struct fw_error *err)
{
    struct fw_capture *capture = r->trace.capture;
    if (!r->rows)
        return fw_fail_at(err, r->trace.path, 0, "holds no zones");
    if (r->table == table_totals) {
        fw_capture_add_missing(capture, "No frames: this table has only each zone's totals. Export "
                                        "single zones with " EXPORT_COMMAND ".");
        return true;
    }
    if (r->table == table_zones && r->number_count < 4)
        fw_capture_add_missing(capture, "All threads are mixed: tracy-csvexport writes the thread "
                                        "only from version 0.10.");
    else if (holds_self_times(capture))
        return fw_fail_at(err, r->trace.path, 0,
                          "its zones overlap instead of nesting, as when -e writes self times. "
                          "Export them with " EXPORT_COMMAND ".");
    if (r->table == table_gpu_zones)
        fw_capture_add_missing(capture, "This table has only GPU zones. Export the CPU's, which "
                                        "give frames, with " EXPORT_COMMAND ".");
    return fw_trace_finish(&r->trace, err);
}

static bool read_tracy(struct fw_input *in, const struct fw_import_options *options,
                       struct fw_capture *capture, struct fw_error *err)
{
    struct reader r = {.trace = {capture, options, fw_input_path(in)}};
    fw_trace_process(&r.trace, 0, 0);
    bool ok = read_header(&r, in, err);
    struct fw_line line;
    enum fw_step step = FW_STEP_END;
    while (ok && (step = fw_input_line(in, &line, err)) == FW_STEP_ROW)
        ok = read_line(&r, &line, err);
    ok = ok && step == FW_STEP_END && finish(&r, err);
    FW_RELEASE(r.fields);
    fw_trace_release(&r.trace);
    return ok;
}

const struct fw_importer fw_importer_tracy = {
    .name = "tracy",
    .summary = "Tracy zones (CSV from tracy-csvexport -u)",
    .probe = probe_tracy,
    .read = read_tracy,
};
