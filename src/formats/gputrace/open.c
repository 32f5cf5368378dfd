#include "formats/gputrace/open.h"

#include "formats/gputrace/regimes.h"
#include "formats/gputrace/separators.h"
#include "support/base/plural.h"
#include "support/base/utf8.h"
#include "support/text/encoding.h"

static const double longest_frame_ms = 1e9;

static bool parse_frames(struct fw_gt_bundle *bundle, struct fw_gt_cursor *cursor,
                         struct fw_bytes row, struct fw_error *err)
{
    const struct fw_gt_sheet *sheet = cursor->sheet;
    static const char label[] = "GPU frame time";
    row = fw_bytes_trim(row);
    if (!fw_gt_line_has_label(row, label))
        return fw_fail_at(err, sheet->path, cursor->line,
                          "starts with \"%.*s\", expected \"%s\" and a tab: it is cut off, or "
                          "no GPU Trace table",
                          FW_QUOTED(row), label);
    struct fw_bytes name;
    size_t count = fw_gt_count_tabs(sheet->scanner, row.data, row.data + row.length);
    struct fw_gt_cells cells = fw_gt_sheet_cells(sheet, count);
    bool ok = fw_gt_cursor_parse(cursor, row, &name, &cells, err);
    bundle->frame_count = count;
    bundle->frame_ms = fw_arena_copy(&bundle->arena, cells.values, count + 1, sizeof(double));
    fw_gt_cells_release(&cells);
    for (size_t i = 0; ok && i < count; i++) {
        double ms = bundle->frame_ms[i];
        if (ms < 0 || ms > longest_frame_ms)
            return fw_fail_at(err, sheet->path, cursor->line,
                              "frame %zu takes %g ms, which is no frame time", i, ms);
        bundle->timed_frames += !isnan(ms);
        bundle->frames_ms += isnan(ms) ? 0 : ms;
    }
    return ok;
}

static bool read_frames(struct fw_gt_bundle *bundle, struct fw_gt_cursor *cursor,
                        struct fw_error *err)
{
    struct fw_bytes row;
    enum fw_step step = fw_gt_cursor_next(cursor, &row, err);
    return step == FW_STEP_ROW ? parse_frames(bundle, cursor, row, err) : step == FW_STEP_END;
}

static const char *keep_text(struct fw_gt_bundle *bundle, struct fw_bytes text)
{
    struct fw_buffer decoded = {0};
    text = fw_bytes_trim(text);
    bundle->undecoded |= fw_utf8_valid_length(text.data, text.length) < text.length;
    fw_utf8_spell(&decoded, text.data, text.length);
    const char *kept = fw_arena_text(&bundle->arena, fw_buffer_text(&decoded), decoded.length);
    fw_buffer_release(&decoded);
    return kept;
}

static bool read_settings(struct fw_gt_bundle *bundle, struct fw_gt_cursor *cursor,
                          struct fw_error *err)
{
    struct fw_bytes row;
    enum fw_step step;
    while ((step = fw_gt_cursor_next(cursor, &row, err)) == FW_STEP_ROW) {
        const char *tab = memchr(row.data, '\t', row.length);
        if (!tab)
            continue;
        struct fw_bytes key = {row.data, (size_t)(tab - row.data)};
        struct fw_gt_setting setting = {keep_text(bundle, key),
                                        keep_text(bundle, fw_bytes_from(row, key.length))};
        FW_PUSH(bundle->settings, setting);
    }
    return step == FW_STEP_END;
}

static bool read_table(struct fw_gt_bundle *bundle, const struct fw_gt_sheet *sheet,
                       bool (*read)(struct fw_gt_bundle *, struct fw_gt_cursor *,
                                    struct fw_error *),
                       struct fw_error *err)
{
    struct fw_gt_cursor cursor = fw_gt_cursor_at_start(sheet);
    bool ok = read(bundle, &cursor, err);
    fw_gt_cursor_release(&cursor);
    return ok;
}

/* A table that does not show its decimal mark has commas if another does. */
static void find_decimal_marks(struct fw_gt_bundle *bundle, struct fw_gt_sheet *frames,
                               struct fw_gt_sheet *metrics)
{
    struct fw_gt_sheet *sheets[] = {frames, metrics, &bundle->markers.sheet,
                                    &bundle->regimes.sheet};
    enum fw_gt_mark_evidence evidence[FW_COUNT_OF(sheets)];
    bool has_commas = false;
    for (size_t i = 0; i < FW_COUNT_OF(sheets); i++) {
        evidence[i] = fw_gt_find_decimal_mark(sheets[i]);
        has_commas |= sheets[i]->mark == ',';
    }
    for (size_t i = 0; i < FW_COUNT_OF(sheets); i++) {
        /* Times are in milliseconds, so only counts run to thousands. */
        bool has_counts = sheets[i] == metrics || sheets[i] == &bundle->regimes.sheet;
        if (evidence[i] != FW_GT_MARK_SHOWN && has_commas)
            sheets[i]->mark = ',';
        else if (evidence[i] == FW_GT_POINT_IN_DOUBT && has_counts)
            fw_gt_warn(bundle, FW_WARNING_ASSUMED,
                       "%s: numbers such as 1.234 are read as decimals. If a spreadsheet saved "
                       "them with thousands separators, use Nsight's own file",
                       sheets[i] == metrics ? FW_GT_FRAME_METRICS : FW_GT_REGIMES);
    }
}

static bool read_small_tables(struct fw_gt_bundle *bundle, const char *encoding,
                              struct fw_error *err)
{
    const char *folder = bundle->location.tables;
    struct fw_gt_sheet frames = {0}, metrics = {0}, settings = {0};
    bool ok = fw_gt_sheet_open(&frames, folder, FW_GT_FRAMES, encoding, err) &&
              fw_gt_sheet_open(&metrics, folder, FW_GT_FRAME_METRICS, encoding, err) &&
              fw_gt_sheet_open(&settings, folder, FW_GT_REPRO_INFO, encoding, err) &&
              fw_gt_sheet_open(&bundle->markers.sheet, folder, FW_GT_EVENTS, encoding, err);
    if (ok) {
        fw_gt_sheet_open(&bundle->regimes.sheet, folder, FW_GT_REGIMES, encoding,
                         &bundle->regimes.damage);
        find_decimal_marks(bundle, &frames, &metrics);
    }
    ok = ok && read_table(bundle, &frames, read_frames, err) &&
         fw_gt_metrics_read(&bundle->metrics, &metrics, bundle->frame_ms, bundle->frame_count,
                            err) &&
         read_table(bundle, &settings, read_settings, err) &&
         fw_gt_markers_read(&bundle->markers, bundle->frame_count, bundle->frames_ms, err);
    fw_gt_sheet_close(&frames);
    fw_gt_sheet_close(&metrics);
    fw_gt_sheet_close(&settings);
    return ok;
}

static void warn_of_rows(struct fw_gt_bundle *bundle)
{
    const struct fw_gt_markers *markers = &bundle->markers;
    if (!bundle->frame_count && markers->columns > 1)
        fw_gt_warn(bundle, FW_WARNING_CUT_OFF,
                   FW_GT_FRAMES " is empty, but the markers have %zu frames: it may be cut off.",
                   markers->columns);
    if (markers->repeats)
        fw_gt_warn(bundle, FW_WARNING_LEFT_OUT,
                   "Markers are named by frame: the first one's rows hold every frame, so the %zu "
                   "rows of the later ones are left out.",
                   markers->repeats);
    for (uint32_t row = 0; markers->suspects; row++) {
        if (!markers->rows.items[row].is_suspect)
            continue;
        fw_gt_warn(bundle, FW_WARNING_ASSUMED,
                   "Suspect durations in %zu marker row%s, first \"%.80s\": far longer than the "
                   "frames, so they may be time stamps.",
                   markers->suspects, FW_PLURAL(markers->suspects),
                   fw_gt_marker_name(markers, row));
        break;
    }
}

struct fw_gt_bundle *fw_gt_bundle_open(const char *path, const char *encoding, struct fw_error *err)
{
    struct fw_gt_bundle *bundle = fw_alloc(1, sizeof *bundle);
    if (!fw_encoding_check(encoding, err) || !fw_gt_locate(path, &bundle->location, err) ||
        !read_small_tables(bundle, encoding, err)) {
        fw_gt_bundle_close(bundle);
        return NULL;
    }
    warn_of_rows(bundle);
    if (bundle->undecoded || bundle->markers.undecoded)
        fw_gt_warn(bundle, FW_WARNING_ENCODING, FW_UNDECODED_WARNING, "The export",
                   encoding ? encoding : FW_UTF8);
    size_t frame_metrics = bundle->metrics.list.count;
    if (bundle->regimes.damage.status || !fw_gt_regimes_open(bundle, &bundle->regimes.damage))
        fw_gt_warn(bundle, FW_WARNING_LEFT_OUT, "%s", bundle->regimes.damage.message);
    else if (bundle->metrics.list.count > frame_metrics)
        fw_gt_warn(bundle, FW_WARNING_CUT_OFF,
                   FW_GT_FRAME_METRICS
                   " has only %zu of the markers' %zu metrics: it may be cut off.",
                   frame_metrics, bundle->metrics.list.count);
    fw_gt_metrics_resolve(&bundle->metrics);
    return bundle;
}

void fw_gt_bundle_close(struct fw_gt_bundle *bundle)
{
    if (!bundle)
        return;
    fw_gt_location_release(&bundle->location);
    fw_gt_markers_release(&bundle->markers);
    fw_gt_metrics_release(&bundle->metrics);
    fw_gt_sheet_close(&bundle->regimes.sheet);
    FW_RELEASE(bundle->settings);
    FW_RELEASE(bundle->warnings);
    fw_arena_release(&bundle->arena);
    free(bundle);
}
