#include "formats/gputrace/regimes.h"

#include "formats/gputrace/stream.h"
#include "support/base/limits.h"

static const char cut_off[] = "the export is cut off, or still being written";

/* Each metric's name stands once for every frame. */
static bool read_columns(struct fw_gt_bundle *bundle, struct fw_bytes names, size_t frames,
                         struct fw_error *err)
{
    struct fw_gt_regimes *regimes = &bundle->regimes;
    const char *end = names.data + names.length;
    for (const char *tab = names.data; tab < end; regimes->cells += frames) {
        const char *next = memchr(tab + 1, '\t', (size_t)(end - tab - 1));
        size_t length = (size_t)((next ? next : end) - tab), copies = 0;
        struct fw_bytes name = fw_bytes_trim((struct fw_bytes){tab, length});
        for (const char *first = tab;
             copies < frames && length <= (size_t)(end - tab) && memcmp(first, tab, length) == 0 &&
             (tab + length == end || tab[length] == '\t');
             tab += length)
            copies++;
        if (copies < frames || !name.length)
            return fw_fail_at(err, regimes->sheet.path, regimes->header_line,
                              "\"%.*s\" has %zu columns for %zu frames: %s", FW_QUOTED(name),
                              copies, frames,
                              tab == end ? cut_off : "the tables are of different captures");
        struct fw_gt_metric *metric = fw_gt_metrics_named(&bundle->metrics, name);
        if (metric->first_cell == FW_GT_NO_CELL)
            metric->first_cell = regimes->cells;
    }
    return true;
}

static bool read_header(struct fw_gt_bundle *bundle, struct fw_gt_cursor *cursor,
                        struct fw_error *err)
{
    static const char label[] = "flattened_event_name";
    struct fw_gt_regimes *regimes = &bundle->regimes;
    const char *path = regimes->sheet.path;
    struct fw_bytes header;
    enum fw_step step = fw_gt_cursor_next(cursor, &header, err);
    if (step != FW_STEP_ROW)
        return step == FW_STEP_END && fw_fail_at(err, path, 0, "is empty: %s", cut_off);
    regimes->header_line = cursor->line;
    regimes->first_row_offset = cursor->next;
    header = fw_bytes_trim(header);
    if (!fw_gt_line_has_label(header, label))
        return fw_fail_at(err, path, cursor->line,
                          "starts with \"%.*s\", expected %s and a tab: it is cut off, or no GPU "
                          "Trace table",
                          FW_QUOTED(header), label);
    if (bundle->markers.rows.count && bundle->markers.columns)
        return read_columns(bundle, fw_bytes_from(header, strlen(label)), bundle->markers.columns,
                            err);
    if (bundle->markers.rows.count)
        return true;
    step = fw_gt_cursor_next(cursor, &header, err);
    if (step == FW_STEP_ROW && !bundle->markers.sheet.file)
        fw_gt_warn(bundle, FW_WARNING_LESS_DETAIL, "%s is missing, so the markers are unknown.",
                   bundle->markers.sheet.path);
    else if (step == FW_STEP_ROW)
        return fw_fail_at(err, bundle->markers.sheet.path, 0,
                          "has no markers, but " FW_GT_REGIMES " has: %s", cut_off);
    return step != FW_STEP_ERROR;
}

/* A file that stops inside a row shows in its last line, without reading the rest. */
static bool check_end(const struct fw_gt_regimes *regimes, struct fw_error *err)
{
    const struct fw_gt_sheet *sheet = &regimes->sheet;
    struct fw_buffer text = {0};
    size_t cells = 0, length = 0;
    bool ok = true, whole_line = false;
    for (int64_t end = sheet->size; ok && !whole_line && end > regimes->first_row_offset;) {
        int64_t start =
            end - 4096 > regimes->first_row_offset ? end - 4096 : regimes->first_row_offset;
        text.length = 0;
        ok = fw_gt_sheet_read(sheet, start, (size_t)(end - start), &text, err);
        for (size_t i = text.length; !whole_line && i-- > 0; length += !fw_is_blank(text.data[i])) {
            whole_line = (text.data[i] == '\n' && length) || length > FW_MAX_LINE_BYTES;
            cells += text.data[i] == '\t';
        }
        end = start;
    }
    fw_buffer_release(&text);
    if (ok && !length)
        return fw_fail_at(err, sheet->path, 0, "has a header but no rows: %s", cut_off);
    if (ok && cells < regimes->cells)
        return fw_fail_at(err, sheet->path, 0, "the last row has %zu values, expected %zu: %s",
                          cells, regimes->cells, cut_off);
    return ok;
}

bool fw_gt_regimes_open(struct fw_gt_bundle *bundle, struct fw_error *err)
{
    struct fw_gt_regimes *regimes = &bundle->regimes;
    if (!regimes->sheet.file)
        return true;
    struct fw_gt_cursor cursor = fw_gt_cursor_at_start(&regimes->sheet);
    bool ok = read_header(bundle, &cursor, err);
    fw_gt_cursor_release(&cursor);
    return ok && (!regimes->cells || check_end(regimes, err));
}

void fw_gt_pass_want(struct fw_gt_pass *pass, const struct fw_gt_metric *metric)
{
    if (metric && metric->first_cell != FW_GT_NO_CELL)
        FW_PUSH(pass->metrics, metric);
}

static int by_first_cell(const void *left, const void *right)
{
    const struct fw_gt_metric *const *a = left, *const *b = right;
    return FW_COMPARE((*a)->first_cell, (*b)->first_cell);
}

/* A row is parsed from left to right. */
static void order_columns(struct fw_gt_pass *pass)
{
    const struct fw_gt_metrics *metrics = &pass->bundle->metrics;
    FW_SORT(pass->metrics, by_first_cell);
    pass->column_of_metric = fw_alloc(metrics->list.count + 1, sizeof *pass->column_of_metric);
    memset(pass->column_of_metric, 0xff, metrics->list.count * sizeof *pass->column_of_metric);
    size_t count = 0;
    FW_EACH (metric, pass->metrics) {
        if (count && pass->metrics.items[count - 1] == *metric)
            continue;
        pass->column_of_metric[*metric - metrics->list.items] = count;
        pass->metrics.items[count++] = *metric;
    }
    pass->metrics.count = count;
}

static bool judge_pairing(struct fw_gt_bundle *bundle, const struct fw_gt_pairing *pairing,
                          struct fw_error *err)
{
    size_t markers = bundle->markers.rows.count;
    if (!pairing->by_path && pairing->paired < markers)
        return fw_fail_at(err, bundle->regimes.sheet.path, 0, "ends after %zu of %zu markers: %s",
                          pairing->paired, markers, cut_off);
    if (!pairing->by_path && pairing->unpaired)
        return fw_fail_at(err, bundle->markers.sheet.path, 0, "ends after %zu of %zu markers: %s",
                          markers, markers + pairing->unpaired, cut_off);
    if (!pairing->paired)
        return fw_fail_at(err, bundle->regimes.sheet.path, 0,
                          "has none of the markers of " FW_GT_EVENTS
                          ": the tables are of different captures");
    if (pairing->paired < markers || pairing->unpaired)
        fw_gt_warn(
            bundle, FW_WARNING_LEFT_OUT,
            "The marker tables differ: %zu markers have no metrics, and %zu rows of " FW_GT_REGIMES
            " have no marker.",
            markers - pairing->paired, pairing->unpaired);
    return true;
}

bool fw_gt_pass_run(struct fw_gt_pass *pass, struct fw_error *err)
{
    struct fw_gt_bundle *bundle = pass->bundle;
    if (bundle->regimes.damage.status) {
        *err = bundle->regimes.damage;
        return false;
    }
    order_columns(pass);
    size_t groups = 0;
    FW_EACH (set, pass->sets) {
        fw_gt_groups_make_room(*set, pass->metrics.count);
        groups += (*set)->list.count;
    }
    if (groups && !bundle->regimes.sheet.file)
        fw_gt_warn(bundle, FW_WARNING_LESS_DETAIL,
                   "The export has no " FW_GT_REGIMES ", so markers have no metrics.");
    if (!groups || !pass->metrics.count)
        return true;
    struct fw_gt_pairing pairing = {.markers = &bundle->markers};
    bool ok = fw_gt_stream(pass, &pairing, err) && judge_pairing(bundle, &pairing, err);
    fw_gt_pairing_release(&pairing);
    return ok;
}

void fw_gt_pass_release(struct fw_gt_pass *pass)
{
    FW_RELEASE(pass->metrics);
    FW_RELEASE(pass->sets);
    free(pass->column_of_metric);
}

struct fw_gt_stat fw_gt_pass_stat(const struct fw_gt_pass *pass, const struct fw_gt_groups *groups,
                                  size_t group, const struct fw_gt_metric *metric)
{
    if (!metric || !pass->column_of_metric)
        return FW_GT_NO_STAT;
    return fw_gt_groups_get(groups, group,
                            pass->column_of_metric[metric - pass->bundle->metrics.list.items]);
}

struct fw_gt_values fw_gt_pass_values(const struct fw_gt_pass *pass,
                                      const struct fw_gt_groups *groups, size_t group)
{
    struct fw_gt_values values;
    for (size_t i = 0; i < FW_GT_COUNTER_COUNT; i++)
        values.of[i] = fw_gt_round(
            fw_gt_pass_stat(pass, groups, group, pass->bundle->metrics.counters[i]).mean);
    return values;
}
