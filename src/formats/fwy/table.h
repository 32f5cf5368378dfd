/* table.h: a chunk's content: columns of variable-length numbers. Start from {0}, to write.
 *
 * One function describes a row for both directions. Each call below writes the value it is given,
 * or ignores it and reads one, and returns what the file holds. */
#ifndef FW_FORMATS_FWY_TABLE_H
#define FW_FORMATS_FWY_TABLE_H

#include "support/base/buffer.h"
#include "support/base/units.h"

enum {
    FW_FWY_COLUMNS = 20
};

/* How many of each thing a row may refer to. */
struct fw_fwy_bounds {
    size_t strings, stacks, threads, queues;
};

/* For rows whose references are not used. */
#define FW_FWY_UNBOUND ((struct fw_fwy_bounds){.strings = INT32_MAX, .threads = INT32_MAX})

struct fw_fwy_table {
    bool reading;
    const char *fault;      /* What was wrong with the first bad value read. */
    int64_t from_ns, to_ns; /* Grows with the moments written; limits those read. */
    uint32_t rows;          /* Kept by the caller. */
    struct fw_fwy_bounds bounds;
    int64_t previous_ns; /* For the row functions; 0 at the first row. */
    int64_t previous_number;

    struct fw_buffer columns[FW_FWY_COLUMNS];
    const uint8_t *at[FW_FWY_COLUMNS], *end[FW_FWY_COLUMNS];
    uint32_t filled; /* A bit for each column that was read and is not empty. */
};

void fw_fwy_table_start_writing(struct fw_fwy_table *table);
/* Appends what goes before the columns, and returns how many of them follow. */
size_t fw_fwy_table_directory(const struct fw_fwy_table *table, struct fw_buffer *out);
/* Borrows the bytes. The caller sets the range and the bounds. */
void fw_fwy_table_start_reading(struct fw_fwy_table *table, const void *bytes, size_t length);
void fw_fwy_table_release(struct fw_fwy_table *table);

/* False when reading a file from before the column was added. */
static inline bool fw_fwy_has(const struct fw_fwy_table *table, int column)
{
    return !table->reading || table->filled >> column & 1;
}

#define FW_FWY_OUT_OF_RANGE "a value is out of range"
/* A long capture is tens of millions of these calls. */
#define FW_FWY_INLINE static inline __attribute__((always_inline))

/* As it will be read back: up to a whole microsecond. */
static inline int64_t fw_fwy_round(int64_t ns)
{
    ns = fw_add_ns(ns, 0);
    return (ns / FW_NS_PER_US + (ns % FW_NS_PER_US > 0)) * FW_NS_PER_US;
}

/* Keeps the first fault. Does nothing when writing. */
FW_FWY_INLINE void fw_fwy_require(struct fw_fwy_table *table, bool condition, const char *fault)
{
    if (!condition && table->reading && !table->fault)
        table->fault = fault;
}

uint64_t fw_fwy_any_number(struct fw_fwy_table *table, int column, uint64_t value, uint64_t most);

/* A value read that is out of range sets the fault, and a harmless one is returned. */
FW_FWY_INLINE uint64_t fw_fwy_number(struct fw_fwy_table *table, int column, uint64_t value,
                                     uint64_t most)
{
    /* Most take one byte or two. A table that is written has none to read. */
    const uint8_t *at = table->at[column];
    if (!at || table->end[column] - at < 2 || (at[0] & at[1] & 0x80))
        return fw_fwy_any_number(table, column, value, most);
    unsigned two = at[0] >> 7, number = (at[0] & 0x7fU) | (at[1] << 7 & -two);
    if (number > most)
        return fw_fwy_any_number(table, column, value, most);
    table->at[column] = at + 1 + two;
    return number;
}

FW_FWY_INLINE int64_t fw_fwy_signed(struct fw_fwy_table *table, int column, int64_t value)
{
    uint64_t doubled = (uint64_t)value << 1;
    uint64_t folded = fw_fwy_number(table, column, value < 0 ? ~doubled : doubled, UINT64_MAX);
    return (int64_t)(folded & 1 ? ~(folded >> 1) : folded >> 1);
}

/* From 0 to `most`, or -1 for unknown. */
FW_FWY_INLINE int64_t fw_fwy_optional(struct fw_fwy_table *table, int column, int64_t value,
                                      int64_t most)
{
    uint64_t stored = value < 0 ? 0 : (uint64_t)fw_min_i64(value, most) + 1;
    return (int64_t)fw_fwy_number(table, column, stored, (uint64_t)most + 1) - 1;
}

/* A length of time to the nearest microsecond, or FW_UNKNOWN_NS. */
FW_FWY_INLINE int64_t fw_fwy_length(struct fw_fwy_table *table, int column, int64_t ns)
{
    int64_t us = ns < 0 ? -1 : fw_add_ns(ns, FW_NS_PER_US / 2) / FW_NS_PER_US;
    us = fw_fwy_optional(table, column, us, FW_MAX_TIME_NS / FW_NS_PER_US);
    return us < 0 ? FW_UNKNOWN_NS : us * FW_NS_PER_US;
}

/* A moment, stored as its distance from `base_ns`, which is 0 or an earlier result. */
FW_FWY_INLINE int64_t fw_fwy_moment(struct fw_fwy_table *table, int column, int64_t ns,
                                    int64_t base_ns)
{
    if (!table->reading) {
        ns = fw_fwy_round(ns);
        fw_fwy_signed(table, column, (ns - base_ns) / FW_NS_PER_US);
        return ns;
    }
    bool valid = !__builtin_mul_overflow(fw_fwy_signed(table, column, 0), FW_NS_PER_US, &ns) &&
                 !__builtin_add_overflow(ns, base_ns, &ns) && ns >= -FW_MAX_TIME_NS &&
                 ns <= FW_MAX_TIME_NS;
    fw_fwy_require(table, valid, FW_FWY_OUT_OF_RANGE);
    return valid ? ns : base_ns;
}

/* The same, and it counts towards the table's range. */
FW_FWY_INLINE int64_t fw_fwy_time(struct fw_fwy_table *table, int column, int64_t ns,
                                  int64_t base_ns)
{
    ns = fw_fwy_moment(table, column, ns, base_ns);
    if (table->reading) {
        fw_fwy_require(table, ns >= table->from_ns && ns <= table->to_ns,
                       "a time lies outside the chunk's range");
    } else {
        table->from_ns = fw_min_i64(table->from_ns, ns);
        table->to_ns = fw_max_i64(table->to_ns, ns);
    }
    return ns;
}

/* Takes `column` and the next. What is read is borrowed, and has no NUL after it. */
const char *fw_fwy_text(struct fw_fwy_table *table, int column, const char *text, size_t *length);

#endif
