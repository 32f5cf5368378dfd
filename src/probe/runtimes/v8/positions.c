#include "probe/runtimes/v8/positions.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_PREFIX = 1, /* These make the operands of the next bytecode wider. */
    MOST_KINDS = 256,
    READ_ONLY_PARTS = 8,

    HEADER_WORDS = 16,
    OBJECT_WORDS = 8,
    PATHS = HEADER_WORDS * OBJECT_WORDS,
    SEARCHES = 16,
    PADDING_BYTES = 16,
    /* In a shorter table, other data would add up by chance too easily. */
    CONVINCING_COUNT = 8,

    SCRIPT_OFFSET_BITS = 30,
};

static struct fw_loaded_part constants[READ_ONLY_PARTS];
/* Below each offset in the table of optimised code. */
static unsigned flag_bits;
/* By the width of the operands, and then by bytecode. */
static const unsigned char *_Atomic sizes;

void fw_v8_positions_find(const struct fw_loaded *module, int version)
{
    for (size_t i = 0; i < READ_ONLY_PARTS; i++)
        constants[i] = fw_loaded_read_only(module, i);
    flag_bits = version < 14 ? 1 : 2;
}

/* Most builds do not export the table of sizes. Its three rows start with the prefixes and the
 * breakpoints, which no version has changed. Returns the length of a row, or 0. */
static size_t find_sizes(struct fw_loaded_part part)
{
    static const char rows[][12] = {"\1\1\1\1\1\2\3\4\5\5\6", "\1\1\1\1\1\3\5\7\11\7\11",
                                    "\1\1\1\1\1\5\11\15\21\13\17"};
    const size_t known = sizeof rows[0] - 1, reach = 3 * (size_t)MOST_KINDS;
    const unsigned char *first =
        part.size > reach ? memmem((const void *)part.start, part.size - reach, rows[0], known)
                          : NULL;
    const unsigned char *second = first ? memmem(first, MOST_KINDS + known, rows[1], known) : NULL;
    if (!second || memcmp(second + (second - first), rows[2], known) != 0)
        return 0;
    sizes = first;
    return (size_t)(second - first);
}

/* How many different bytecodes this version has; 0 if that cannot be told. */
static size_t count_kinds(void)
{
    static _Atomic size_t kinds, unsearched = READ_ONLY_PARTS;
    /* The constants come last. */
    for (size_t left = unsearched; !kinds && left; unsearched = left) {
        size_t found = find_sizes(constants[--left]);
        if (found)
            kinds = found;
    }
    return kinds;
}

uint32_t fw_v8_number_bytecodes(const unsigned char *bytecodes, size_t size,
                                struct fw_jit_position *positions, size_t count)
{
    size_t kinds = count_kinds(), at = 0;
    uint32_t number = 0;
    for (struct fw_jit_position *position = positions; kinds && at < size; number++) {
        /* That of the function's entry is at offset -1. */
        for (; position < positions + count && (int32_t)position->offset <= (int32_t)at; position++)
            position->source |= (uint64_t)number << 32;
        size_t width = bytecodes[at] <= LAST_PREFIX ? bytecodes[at++] + 1U : 0;
        size_t step = at < size && bytecodes[at] < kinds ? sizes[width * kinds + bytecodes[at]] : 0;
        if (!step)
            return 0;
        at += step;
    }
    return at == size ? number : 0;
}

/* A word of the object that `tagged` points to; 0 if it is no pointer. */
static uintptr_t field_of(int32_t tid, uintptr_t tagged, intptr_t index)
{
    uintptr_t word = 0;
    if (tagged % sizeof word == 1)
        fw_platform_copy(tid, &word, tagged - 1 + (uintptr_t)index * sizeof word, sizeof word);
    return word;
}

struct table {
    const unsigned char *at, *end;
};

/* The numbers have 7 bits to a byte. False at the end, or in the middle of one. */
static bool read_number(struct table *table, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; table->at < table->end && shift < 64; shift += 7) {
        *number |= (uint64_t)(*table->at & 0x7f) << shift;
        if (!(*table->at++ & 0x80))
            return true;
    }
    return false;
}

/* Returns how many positions there are, or 0 unless the table fits code of that size. */
typedef size_t decoder(struct table table, size_t code_size, struct fw_jit_position *positions);

/* The first number is the size of the prologue, and each other that of a bytecode's code. */
static size_t decode_sizes(struct table table, size_t code_size, struct fw_jit_position *positions)
{
    size_t count = 0;
    uint64_t offset = 0;
    for (uint64_t step; read_number(&table, &step); count++) {
        offset += step;
        positions[count] = (struct fw_jit_position){count, (uint32_t)offset};
    }
    return count && code_size - offset < PADDING_BYTES ? count - 1 : 0;
}

/* Pairs of steps: through the code, and either way through the scripts. */
static size_t decode_steps(struct table table, size_t code_size, struct fw_jit_position *positions)
{
    size_t count = 0;
    uint64_t offset = 0, source = 0;
    for (uint64_t step, signed_step; read_number(&table, &step); count++) {
        offset += step >> flag_bits;
        if (!read_number(&table, &signed_step) || offset > code_size)
            return 0;
        source += signed_step >> 1 ^ -(signed_step & 1);
        /* The lowest bit is set for V8's own C++. Above the offset is what was inlined there. */
        uint32_t place = source & 1 ? 0 : (uint32_t)(source >> 1) % (1U << SCRIPT_OFFSET_BITS);
        positions[count] = (struct fw_jit_position){place - 1, (uint32_t)offset};
    }
    /* The slow paths of all the lines follow the last, and have no positions of their own. */
    if (count)
        positions[count - 1].source = UINT32_MAX;
    return count;
}

/* A path is a word of the header before the code, and perhaps a word of what that points to. */
static struct fw_jit_position *follow(int path, decoder *decode, uintptr_t code, size_t size,
                                      size_t *count)
{
    int32_t tid = fw_platform_thread_id();
    uintptr_t array = field_of(tid, code + 1, -1 - path % HEADER_WORDS);
    array = path < HEADER_WORDS ? array : field_of(tid, array, path / HEADER_WORDS);
    uint64_t word = field_of(tid, array, 1);
    size_t length = (size_t)(word >> 32 ? word >> 32 : word);
    *count = 0;
    if (!length || length > size || length > FW_JIT_POSITION_LIMIT)
        return NULL;
    struct fw_jit_position *positions = malloc(length * (sizeof *positions + 1));
    unsigned char *bytes = positions ? (unsigned char *)(positions + length) : NULL;
    if (bytes && fw_platform_copy(tid, bytes, array - 1 + 2 * sizeof array, length) == length &&
        (*count = decode((struct table){bytes, bytes + length}, size, positions)))
        return positions;
    free(positions);
    return NULL;
}

/* Each version keeps the table elsewhere, so the first few functions are searched for it. */
static _Atomic int known_path = -1;

struct fw_jit_position *fw_v8_sparkplug_positions(uintptr_t code, size_t size, size_t *count)
{
    static _Atomic int searches;
    *count = 0;
    if (known_path >= 0)
        return follow(known_path, decode_sizes, code, size, count);
    if (!count_kinds() || searches >= SEARCHES) {
        fw_script_lack(FW_LACK_NODE_LINES);
        return NULL;
    }
    for (int path = 0; path < PATHS; path++) {
        struct fw_jit_position *positions = follow(path, decode_sizes, code, size, count);
        if (positions) {
            known_path = *count >= CONVINCING_COUNT ? path : known_path;
            return positions;
        }
    }
    searches++;
    return NULL;
}

/* Too much fits its kind of table by chance, so only Sparkplug's can show where they are kept. */
struct fw_jit_position *fw_v8_maglev_positions(uintptr_t code, size_t size, size_t *count)
{
    *count = 0;
    struct fw_jit_position *positions =
        known_path >= 0 ? follow(known_path, decode_steps, code, size, count) : NULL;
    /* Before V8 14, the table is empty. */
    if (!positions)
        fw_script_lack(FW_LACK_NODE_LINES);
    return positions;
}
