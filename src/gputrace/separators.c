#include "gputrace/separators.h"

#include "base/units.h"
#include "text/decimal_mark.h"

enum {
    window_bytes = 16 * 1024
};

/* Only cells after a tab: a row starts with a name, and a window within a cell. */
static void observe(struct fw_decimal_mark *signs, struct fw_bytes text, bool ends_table)
{
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memchr(at, '\t', (size_t)(end - at)));) {
        const char *start = ++at;
        while (at < end && *at != '\t' && *at != '\r' && *at != '\n')
            at++;
        struct fw_bytes cell = {start, (size_t)(at - start)};
        if (cell.length >= 2 && *start == '"' && at[-1] == '"')
            cell = (struct fw_bytes){start + 1, cell.length - 2};
        if (at < end || ends_table)
            fw_decimal_mark_observe(signs, cell);
    }
}

bool fw_gt_refuse_separators(const struct fw_gt_sheet *sheet, struct fw_error *err)
{
    struct fw_decimal_mark signs = {0};
    struct fw_buffer text = {0};
    int64_t last = fw_max_i64(0, sheet->size - window_bytes);
    bool ok = true;
    for (int64_t half = 0; ok && sheet->size && half <= (last ? 2 : 0); half++) {
        int64_t offset = last * half / 2;
        text.length = 0;
        ok = fw_gt_sheet_read(sheet, offset, window_bytes, &text, err);
        if (ok)
            observe(&signs, (struct fw_bytes){text.data, text.length}, offset == last);
    }
    fw_buffer_release(&text);
    bool commas = signs.open_commas && !signs.sure_commas && signs.sure_points + signs.open_points;
    bool points = signs.open_points && !signs.sure_points && signs.sure_commas;
    if (!ok || !(commas || points))
        return ok;
    return fw_fail_at(err, sheet->path, 0,
                      "has numbers like %s beside decimal %s: save it without thousands separators",
                      commas ? "1,234" : "1.234", commas ? "points" : "commas");
}
