#include "formats/gputrace/separators.h"

#include "support/base/units.h"
#include "support/text/decimal_mark.h"

enum {
    window_bytes = 16 * 1024
};

struct signs {
    struct fw_decimal_mark marks;
    bool has_whole, has_padded; /* "12", and "4.500". */
};

static void observe_cell(struct signs *signs, struct fw_bytes cell)
{
    size_t points = 0, digits = 0;
    for (size_t i = 0; i < cell.length; i++) {
        points += cell.data[i] == '.';
        digits += cell.data[i] >= '0' && cell.data[i] <= '9';
    }
    fw_decimal_mark_observe(&signs->marks, cell);
    signs->marks.sure_commas += points > 1 && digits > 6 && points + digits == cell.length;
    signs->has_whole |= digits && digits == cell.length;
    signs->has_padded |= points == 1 && cell.data[cell.length - 1] == '0';
}

/* Only cells after a tab: a row starts with a name, and a window within a cell. */
static void observe(struct signs *signs, struct fw_bytes text, bool ends_table)
{
    const char *end = text.data + text.length;
    for (const char *at = text.data; (at = memchr(at, '\t', (size_t)(end - at)));) {
        const char *start = ++at;
        while (at < end && *at != '\t' && *at != '\r' && *at != '\n')
            at++;
        struct fw_bytes cell = fw_bytes_unquote((struct fw_bytes){start, (size_t)(at - start)});
        if (at < end || ends_table)
            observe_cell(signs, cell);
    }
}

enum fw_gt_mark_evidence fw_gt_find_decimal_mark(struct fw_gt_sheet *sheet)
{
    struct signs signs = {0};
    struct fw_buffer text = {0};
    struct fw_error ignored; /* Reading the rows meets it again. */
    int64_t last = fw_max_i64(0, sheet->size - window_bytes);
    for (int64_t half = 0; sheet->size && half <= (last ? 2 : 0); half++) {
        int64_t offset = last * half / 2;
        text.length = 0;
        if (fw_gt_sheet_read(sheet, offset, window_bytes, &text, &ignored))
            observe(&signs, (struct fw_bytes){text.data, text.length}, offset == last);
    }
    fw_buffer_release(&text);
    size_t points = signs.marks.sure_points, commas = signs.marks.sure_commas;
    /* %g never pads with zeros, and a fixed number of decimals leaves no number whole. */
    commas += !points && signs.has_whole && signs.has_padded;
    if (!points && !commas)
        return signs.marks.open_points ? FW_GT_POINT_IN_DOUBT : FW_GT_MARK_UNSEEN;
    sheet->mark = commas > points ? ',' : '.';
    return FW_GT_MARK_SHOWN;
}
