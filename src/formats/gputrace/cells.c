#include "formats/gputrace/cells.h"

#include <ctype.h>
#include <math.h>

#include "formats/gputrace/word.h"
#include "support/base/digit_words.h"
#include "support/base/memory.h"
#include "support/base/numbers.h"
#include "support/text/decimal_mark.h"
#include "support/text/table.h"

static const double tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

struct piece {
    int64_t digits;
    unsigned decimals;
    bool has_mark;
};

/* One to eight bytes: digits, and at most one decimal mark. */
static inline bool parse_piece(const char *text, size_t length, char mark, struct piece *piece)
{
    uint64_t word = (fw_gt_word_at(text) ^ fw_gt_bytes_of('0')) << (64 - 8 * length);
    uint64_t others = fw_bytes_over_nine(word);
    *piece = (struct piece){.has_mark = others != 0};
    if (others) {
        unsigned bit = (unsigned)__builtin_ctzll(others) - 7;
        if ((word >> bit & 0xff) != (uint64_t)(mark ^ '0') || others & (others - 1))
            return false;
        word = (word & ((UINT64_C(1) << bit) - 1)) << 8 | (word & ~UINT64_C(0xff) << bit);
        piece->decimals = 7 - bit / 8;
    }
    word = (word * (1 + (10 << 8)) >> 8) & UINT64_C(0x00ff00ff00ff00ff);
    word = (word * (1 + (100 << 16)) >> 16) & UINT64_C(0x0000ffff0000ffff);
    piece->digits = (int64_t)(word * (1 + (UINT64_C(10000) << 32)) >> 32);
    return true;
}

/* What %g writes beyond eight bytes: 0.00291952 and 9.13304e+06. */
static inline __attribute__((always_inline)) bool parse_long(const char *text, size_t length,
                                                             char mark, double *value)
{
    struct piece head, tail;
    const char *suffix = text + length - 4;
    if (*suffix != 'e') {
        bool is_small =
            length > 9 && (fw_gt_word_at(text) ^ fw_gt_zero_word(mark)) << (128 - 8 * length) == 0;
        if (is_small && parse_piece(text + length - 8, 8, mark, &tail) && !tail.has_mark) {
            *value = (double)tail.digits / tens[length - 2];
            return true;
        }
        if (!parse_piece(text, length - 8, mark, &head) ||
            !parse_piece(text + length - 8, 8, mark, &tail) || (head.has_mark && tail.has_mark))
            return false;
        int64_t digits = head.digits * (tail.has_mark ? 10000000 : 100000000) + tail.digits;
        *value = (double)digits / tens[head.has_mark ? head.decimals + 8 : tail.decimals];
        return true;
    }
    unsigned high = (unsigned)suffix[2] - '0', low = (unsigned)suffix[3] - '0';
    if (high > 9 || low > 9 || (suffix[1] != '+' && suffix[1] != '-') ||
        !parse_piece(text, length - 4, mark, &head))
        return false;
    int power = (int)(high * 10 + low) * (suffix[1] == '-' ? -1 : 1) - (int)head.decimals;
    if (abs(power) >= (int)FW_COUNT_OF(tens))
        return false;
    *value = power < 0 ? (double)head.digits / tens[-power] : (double)head.digits * tens[power];
    return true;
}

static __attribute__((noinline)) bool parse_any(struct fw_bytes cell, char mark, double *value)
{
    cell = fw_bytes_unquote(fw_bytes_trim(cell));
    *value = NAN;
    if (fw_bytes_starts(cell, "nan(") || fw_bytes_is(cell, "nan") ||
        fw_parse_double_with(cell.data, cell.length, mark, value) || fw_cell_is_missing(cell))
        return true;
    /* The other sign is a decimal mark only where it cannot be separating thousands. */
    struct fw_decimal_mark signs = {0};
    fw_decimal_mark_observe(&signs, cell);
    return !signs.open_points && !signs.open_commas &&
           fw_parse_double_with(cell.data, cell.length, mark == '.' ? ',' : '.', value);
}

static inline __attribute__((always_inline)) bool parse_cell(const char *text, size_t length,
                                                             char mark, double *value)
{
    struct piece piece;
    if (length == 1 && (unsigned)*text - '0' <= 9) {
        *value = *text - '0';
        return true;
    }
    if (length >= 2 && length <= 8 && parse_piece(text, length, mark, &piece)) {
        *value = (double)piece.digits / tens[piece.decimals];
        return true;
    }
    return (length > 8 && length <= 12 && parse_long(text, length, mark, value)) ||
           parse_any((struct fw_bytes){text, length}, mark, value);
}

bool fw_gt_parse_cell(struct fw_bytes cell, char mark, double *value)
{
    return parse_cell(cell.data, cell.length, mark, value);
}

const char *fw_gt_cell_expectation(struct fw_bytes cell)
{
    size_t digits = 0;
    for (size_t i = 0; i < cell.length; i++) {
        if (isalpha((unsigned char)cell.data[i]))
            return "a number";
        digits += isdigit((unsigned char)cell.data[i]) != 0;
    }
    return digits > 3 ? "a number without thousands separators" : "a number";
}

struct fw_gt_cells fw_gt_cells_new(const struct fw_gt_scanner *scanner, char mark, size_t count)
{
    return (struct fw_gt_cells){.scanner = scanner,
                                .mark = mark,
                                .count = count,
                                .values = fw_alloc(count + 1, sizeof(double)),
                                .ends = fw_alloc(1 + count + FW_GT_PADDING, sizeof(uint32_t))};
}

void fw_gt_cells_release(struct fw_gt_cells *cells)
{
    free(cells->values);
    free(cells->ends);
    *cells = (struct fw_gt_cells){0};
}

enum fw_gt_parse fw_gt_cells_parse(struct fw_gt_cells *cells, const char **text, const char *end)
{
    const char *first = *text;
    size_t count = cells->count;
    uint32_t *ends = cells->ends + 1;
    ends[-1] = UINT32_MAX; /* So that the first cell starts at 0. */
    double *values = cells->values;
    if (!count)
        return FW_GT_PARSED;
    /* A unit that a marker does not use is 0 in every frame. */
    if ((size_t)(end - first) >= 2 * count && first[0] == '0' && first[1] == '\t' &&
        memcmp(first, first + 2, 2 * count - 2) == 0) {
        memset(values, 0, count * sizeof *values);
        *text = first + 2 * count - 1;
        return FW_GT_PARSED;
    }
    size_t found = cells->scanner->find_tabs(first, end, count, ends);
    if (found + 1 < count)
        return FW_GT_TOO_FEW;
    if (found < count)
        ends[found] = (uint32_t)(end - first);
    fw_gt_run_parser *parse_run = cells->scanner->parse_run;
    for (size_t i = 0; i < count; i++) {
        if (parse_run && i % 4 == 0 &&
            (i += parse_run(first, ends + i, count - i, cells->mark, values + i)) == count)
            break;
        uint32_t start = (ends + i)[-1] + 1;
        if (!parse_cell(first + start, ends[i] - start, cells->mark, &values[i])) {
            cells->bad_index = i;
            cells->bad = (struct fw_bytes){first + start, ends[i] - start};
            return FW_GT_NOT_A_NUMBER;
        }
    }
    *text = first + ends[count - 1];
    return FW_GT_PARSED;
}

size_t fw_gt_split_row(const struct fw_gt_cells *run, struct fw_bytes row, struct fw_bytes *name,
                       struct fw_bytes *cells)
{
    const struct fw_gt_scanner *scanner = run->scanner;
    size_t count = run->count;
    const char *end = row.data + row.length;
    size_t tabs = fw_gt_count_tabs(scanner, row.data, end);
    for (; tabs > count && end[-1] == '\t'; tabs--)
        end--;
    *name = (struct fw_bytes){row.data, (size_t)(end - row.data)};
    *cells = (struct fw_bytes){end, 0};
    if (tabs < count || !count)
        return tabs;
    size_t skipped = tabs - count + 1;
    const char *first = scanner->skip_tabs(row.data, end, &skipped);
    name->length = (size_t)(first - 1 - row.data);
    *cells = (struct fw_bytes){first, (size_t)(end - first)};
    if (tabs == count)
        return count;
    const char *last_part = first - 1;
    while (last_part[-1] != '\t')
        last_part--;
    double value;
    bool is_number =
        parse_cell(last_part, (size_t)(first - 1 - last_part), run->mark, &value) && !isnan(value);
    return is_number ? tabs : count;
}
