/* nvidia-smi --query-gpu=... --format=csv. */
#include <ctype.h>
#include <math.h>

#include "base/stats.h"
#include "system/saved/smi_fields.h"

struct row {
    struct fw_smi_record record;
    uint64_t identity; /* A hash of the bus id or UUID; 0 if there is none. */
    uint64_t line;
    bool after_header;
};

struct csv {
    FW_ARRAY(const struct fw_smi_field *) fields; /* Empty while no header applies. */
    char separator;
    bool after_header;
    bool last_cell_had_unit;
    size_t last_cell_length;
    FW_ARRAY(struct row) unplaced; /* Rows with no index, until their pattern can be seen. */
};

/* Lowers the cell and drops its " [unit]". False if it is no field name. */
static bool to_field_name(char *cell)
{
    char *unit = strchr(cell, '[');
    if (unit)
        *unit = '\0';
    fw_words_trim(cell);
    for (char *at = cell; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
        if (!isalnum((unsigned char)*at) && *at != '.' && *at != '_')
            return false;
    }
    return !isdigit((unsigned char)*cell);
}

static bool read_header(struct fw_saved *saved, struct csv *csv, const char *text)
{
    const char *mark = strpbrk(text, ",;\t");
    char separator = mark ? *mark : ',';
    fw_words_cells(&saved->words, text, separator);
    bool is_gpu_query = false, is_process_query = false;
    FW_EACH (cell, saved->words) {
        if (!to_field_name(*cell))
            return false;
        is_gpu_query |=
            fw_smi_csv_field(*cell) && (strpbrk(*cell, "._") || strcmp(*cell, "pstate") == 0);
        is_process_query |= strcmp(*cell, "pid") == 0;
    }
    if (!is_gpu_query && !is_process_query)
        return false;
    csv->fields.count = 0;
    for (size_t i = 0; i < saved->words.count && !is_process_query; i++)
        FW_PUSH(csv->fields, fw_smi_csv_field(saved->words.items[i]));
    csv->separator = separator;
    csv->after_header = true;
    saved->saw_header |= !is_process_query && !saved->after_prompt;
    csv->last_cell_had_unit = false;
    csv->last_cell_length = 0;
    return true;
}

/* A pasted command names the columns, even with noheader. */
static void read_command(struct fw_saved *saved, struct csv *csv, const char *text)
{
    csv->fields.count = 0;
    const char *names = strstr(text, "--query-gpu=");
    if (!names)
        return;
    names += strlen("--query-gpu=");
    names += strspn(names, "\"'");
    char *header = fw_strndup(names, strcspn(names, " \"'"));
    read_header(saved, csv, header);
    free(header);
}

/* Whether the last cell of a last line is whole. If that cannot be told, only the cell is lost. */
static bool check_last_cell(struct csv *csv, const struct fw_line *line, char *cell)
{
    const char *unit;
    size_t length = strlen(cell);
    bool is_number = !isnan(fw_words_number(cell, &unit)), has_unit = is_number && *unit;
    if (!line->ended && (!length || (is_number && csv->last_cell_had_unit && !has_unit)))
        return false;
    if (!line->ended && !has_unit && length < csv->last_cell_length)
        *cell = '\0';
    csv->last_cell_had_unit = has_unit;
    csv->last_cell_length = length;
    return true;
}

static enum fw_claim read_row(struct fw_saved *saved, struct csv *csv, const struct fw_line *line)
{
    struct fw_words *cells = &saved->words;
    fw_words_cells(cells, line->text, csv->separator);
    size_t figures = 0;
    FW_EACH (cell, *cells)
        figures += strpbrk(*cell, "0123456789") || **cell == '[' || strcmp(*cell, "N/A") == 0;
    while (cells->count > csv->fields.count && !*cells->items[cells->count - 1])
        cells->count--;
    bool starts_with_figure = isdigit((unsigned char)*cells->items[0]) || *cells->items[0] == '[';
    if (!figures || (cells->count == 1 && !starts_with_figure))
        return FW_CLAIM_NONE;
    if (cells->count != csv->fields.count ||
        !check_last_cell(csv, line, cells->items[cells->count - 1])) {
        if (!starts_with_figure && 2 * figures <= cells->count + 1)
            return FW_CLAIM_NONE;
        fw_saved_drop_row(saved, line);
        return FW_CLAIM_LINE;
    }

    struct row row = {fw_smi_record_empty(saved), 0, line->number, csv->after_header};
    bool has_index = false;
    for (size_t i = 0; i < cells->count; i++) {
        const struct fw_smi_field *field = csv->fields.items[i];
        if (!field)
            continue;
        fw_smi_record_set(saved, &row.record, field, cells->items[i]);
        has_index |= field->role == FW_SMI_INDEX;
        if (field->role == FW_SMI_IDENTITY)
            row.identity =
                fw_hash_mix(row.identity, fw_hash_bytes(cells->items[i], strlen(cells->items[i])));
    }
    csv->after_header = false;
    if (!has_index)
        FW_PUSH(csv->unplaced, row);
    else if (row.record.index < 0)
        fw_saved_drop_row(saved, line);
    else if (!fw_smi_record_store(saved, &row.record, line->number))
        return FW_CLAIM_FAILED;
    return FW_CLAIM_LINE;
}

static enum fw_claim read_csv(struct fw_saved *saved, void *self, const struct fw_line *line)
{
    struct csv *csv = self;
    if (saved->after_prompt || strstr(line->text, "--query-gpu=")) {
        read_command(saved, csv, line->text);
        return FW_CLAIM_NONE;
    }
    const char *text = line->text + strspn(line->text, " #");
    if (!isdigit((unsigned char)*text) && read_header(saved, csv, text))
        return FW_CLAIM_LINE;
    return csv->fields.count ? read_row(saved, csv, line) : FW_CLAIM_NONE;
}

/* Numbers the GPUs in the order in which their identities, or else their names, first appear. */
static bool place_by_key(struct csv *csv, bool by_name)
{
    struct fw_map numbers = {0};
    FW_EACH (row, csv->unplaced) {
        uint64_t key = by_name ? (uintptr_t)row->record.name : row->identity;
        int64_t *number = fw_map_slot(&numbers, key);
        if (!*number)
            *number = (int64_t)numbers.count;
        row->record.index = *number - 1;
    }
    bool placed = !fw_map_find(&numbers, 0) && (!by_name || numbers.count > 1);
    fw_map_release(&numbers);
    return placed;
}

static double gap_before(const struct row *row)
{
    double gap = row->record.sample.time_s - row[-1].record.sample.time_s;
    return gap < -43200 ? gap + 86400 : gap;
}

typedef FW_ARRAY(double) burst_sizes;

/* How many GPUs there are, or 0 unless nearly all bursts agree. Either end may be cut off. */
static int64_t usual_size(const burst_sizes *sizes)
{
    size_t count = sizes->count, unlike = 0;
    double *copy = fw_alloc(count, sizeof *copy);
    memcpy(copy, sizes->items, count * sizeof *copy);
    double size = fw_select(copy, count, count / 2);
    free(copy);
    for (size_t i = 0; i < count; i++) {
        bool may_be_cut = count > 2 && (i == 0 || i + 1 == count) && sizes->items[i] < size;
        unlike += sizes->items[i] != size && !may_be_cut;
    }
    return 10 * unlike <= count && size <= (count > 1 ? 64 : 16) ? (int64_t)size : 0;
}

/* nvidia-smi writes all GPUs in a burst and then sleeps. A row starts a burst after a gap of over
 * `long_gap_s`, or where that is NaN, after a header. A row that cannot be placed gets -1. */
static bool place_by_bursts(struct csv *csv, double long_gap_s)
{
    burst_sizes sizes = {0};
    FW_EACH (row, csv->unplaced) {
        if (!sizes.count || (isnan(long_gap_s) ? row->after_header : gap_before(row) > long_gap_s))
            FW_PUSH(sizes, 0);
        sizes.items[sizes.count - 1]++;
    }
    /* No gap at all is a single burst, if it is quick enough. */
    int64_t size = sizes.count > 1 || (sizes.count && long_gap_s < 0.1) ? usual_size(&sizes) : 0;
    struct row *row = csv->unplaced.items;
    for (size_t burst = 0; size && burst < sizes.count; burst++) {
        int64_t rows = (int64_t)sizes.items[burst];
        bool whole = rows % size == 0 || burst + 1 == sizes.count;
        for (int64_t position = 0; position < rows; position++)
            row++->record.index = whole ? position % size : -1;
    }
    FW_RELEASE(sizes);
    return size;
}

static bool place_by_time(struct csv *csv)
{
    size_t count = csv->unplaced.count - 1;
    double *gaps = fw_alloc(count + 1, sizeof(*gaps));
    bool timed = count > 0;
    for (size_t i = 0; i < count; i++) {
        gaps[i] = gap_before(&csv->unplaced.items[i + 1]);
        timed &= !isnan(gaps[i]);
    }
    double short_s = timed ? fmax(fw_select(gaps, count, count / 4), 0.001) : NAN;
    free(gaps);
    if (short_s < 0.5 && place_by_bursts(csv, 10 * short_s))
        return true;
    if (!timed || place_by_key(csv, true))
        return timed;
    FW_EACH (row, csv->unplaced)
        row->record.index = 0;
    return true;
}

static bool end_csv(struct fw_saved *saved, void *self)
{
    struct csv *csv = self;
    if (csv->unplaced.count > 1 && !place_by_key(csv, false) && !place_by_time(csv) &&
        !place_by_key(csv, true) && !place_by_bursts(csv, NAN)) {
        fw_system_add_warning(saved->state,
                              "%s: the rows have no index or timestamp, so all are read as one "
                              "GPU's. If there are several, add index to --query-gpu",
                              saved->path);
        FW_EACH (row, csv->unplaced)
            row->record.index = 0;
    } else if (csv->unplaced.count == 1) {
        csv->unplaced.items->record.index = 0;
    }
    bool ok = true;
    FW_EACH (row, csv->unplaced) {
        if (row->record.index < 0)
            fw_saved_drop_row(saved, &(struct fw_line){.number = row->line});
        else
            ok = ok && fw_smi_record_store(saved, &row->record, row->line);
    }
    FW_RELEASE(csv->fields);
    FW_RELEASE(csv->unplaced);
    return ok;
}

const struct fw_saved_format fw_saved_csv = {
    .name = "nvidia-smi --query-gpu output",
    .size = sizeof(struct csv),
    .line = read_csv,
    .end = end_csv,
};
