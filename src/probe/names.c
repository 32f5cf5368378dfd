/* names.c: the strings and function names that all processes share with the recorder. */
#include "probe/core.h"
#include "probe/subjects.h"

enum {
    NAME_PROBES = 64,
    SHAPE_COUNTS = 8192,
    NAMES_BEFORE_SERIES = 256,
    NAMES_OF_ONE_SHAPE = 4096,
};

static bool name_equals(const struct fw_shared *shared, fw_name name, const char *text,
                        size_t length)
{
    if (name >= FW_SHARED_NAME_BYTES - length)
        return false;
    for (size_t i = 0; i < length; i++) {
        if (shared->names[name + i] != text[i])
            return false;
    }
    return !shared->names[name + length];
}

static fw_name store_name(struct fw_shared *shared, const char *text, size_t length)
{
    uint32_t limit = FW_SHARED_NAME_BYTES - FW_SHARED_NAME_LENGTH - 2;
    if (shared->name_bytes_used >= limit)
        return 0;
    uint32_t start = atomic_fetch_add(&shared->name_bytes_used, (uint32_t)length + 1);
    if (start >= limit)
        return 0;
    for (size_t i = 0; i < length; i++)
        shared->names[start + 1 + i] = text[i];
    return start + 1;
}

static uint32_t hash_of(const char *text, size_t length)
{
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 16777619U;
    return hash;
}

/* 0 if it is not there and cannot, or may not, be added. */
static fw_name find_name(const char *text, size_t length, bool may_add)
{
    struct fw_shared *shared = fw_process.shared;
    uint32_t hash = hash_of(text, length);
    for (uint32_t probe = 0; probe < NAME_PROBES; probe++) {
        _Atomic fw_name *slot = &shared->name_slots[(hash + probe) % FW_SHARED_NAME_SLOTS];
        fw_name found = atomic_load_explicit(slot, memory_order_acquire);
        if (!found) {
            /* Markers may differ in every frame: the last eighth is kept for functions. */
            if (!may_add || shared->name_bytes_used >= FW_SHARED_NAME_BYTES / 8 * 7)
                break;
            fw_name stored = store_name(shared, text, length);
            if (!stored || atomic_compare_exchange_strong(slot, &found, stored))
                return stored;
        }
        if (name_equals(shared, found, text, length))
            return found;
    }
    return 0;
}

/* Counts a new name of this shape, and says whether there have been that many. Shapes may share a
 * count, which only makes them common sooner. */
static bool is_common(const char *shape, size_t length, uint16_t many)
{
    static _Atomic uint16_t counts[SHAPE_COUNTS];
    _Atomic uint16_t *count = &counts[hash_of(shape, length) % SHAPE_COUNTS];
    if (*count >= many)
        return true;
    ++*count;
    return false;
}

static size_t digits_at(const char *text, size_t from, size_t length)
{
    size_t end = from;
    while (end < length && text[end] >= '0' && text[end] <= '9')
        end++;
    return end - from;
}

/* The name as a member of the series whose number has those digits; or 0. */
static fw_name in_series(const char *text, size_t length, size_t first, size_t digits)
{
    char series[FW_SHARED_NAME_LENGTH];
    size_t size = 0;
    uint32_t number = 0;
    for (size_t i = 0; i < length; i++) {
        bool of_number = i >= first && i < first + digits;
        number = of_number ? number * 10 + (uint32_t)(text[i] - '0') : number;
        if (number >> FW_NAME_NUMBER_BITS || text[i] == FW_SERIES_DIGIT)
            return 0;
        if (!of_number || i == first || text[first] == '0')
            series[size++] = of_number ? FW_SERIES_DIGIT : text[i];
    }
    _Atomic fw_name *all = fw_process.shared->series;
    fw_name name = is_common(series, size, NAMES_BEFORE_SERIES)
                       ? find_name(series, size, !all[FW_SHARED_SERIES - 1])
                       : 0;
    for (uint32_t i = 0; name && i < FW_SHARED_SERIES; i++) {
        fw_name held = all[i];
        if ((!held && atomic_compare_exchange_strong(&all[i], &held, name)) || held == name)
            return FW_NUMBERED_NAME | i << FW_NAME_NUMBER_BITS | number;
    }
    return 0;
}

/* Names in which several numbers change would fill the table, and leave later passes no name. */
static fw_name add_name(const char *text, size_t length)
{
    char shape[FW_SHARED_NAME_LENGTH];
    size_t size = 0;
    for (size_t i = 0; i < length;) {
        size_t digits = digits_at(text, i, length);
        fw_name numbered = digits ? in_series(text, length, i, digits) : 0;
        if (numbered)
            return numbered;
        shape[size++] = digits ? 'N' : text[i];
        i += digits ? digits : 1;
    }
    fw_name name = is_common(shape, size, NAMES_OF_ONE_SHAPE) ? 0 : find_name(text, length, true);
    if (name)
        return name;
    atomic_store_explicit(&fw_process.shared->names_missed, 1, memory_order_relaxed);
    return find_name(shape, size, true);
}

static size_t length_kept(const char *text, size_t length)
{
    size_t kept = 0;
    while (kept < length && kept < FW_SHARED_NAME_LENGTH && text[kept])
        kept++;
    return kept;
}

fw_name fw_probe_name_sized(const char *text, size_t length)
{
    if (!text || !fw_probe_attached())
        return 0;
    size_t kept = length_kept(text, length);
    fw_name known = kept ? find_name(text, kept, false) : 0;
    return known || !kept ? known : add_name(text, kept);
}

fw_name fw_probe_name(const char *text)
{
    return fw_probe_name_sized(text, FW_SHARED_NAME_LENGTH);
}

fw_name fw_probe_subject_name(const char *text, size_t length)
{
    static _Atomic uint32_t added;
    if (!text || !fw_probe_attached())
        return 0;
    length = length_kept(text, length);
    fw_name known = length ? find_name(text, length, false) : 0;
    if (known || !length || added >= FW_SHARED_NAME_SLOTS / 4 ||
        fw_process.shared->name_bytes_used >= FW_SHARED_NAME_BYTES / 2)
        return known;
    added++;
    return find_name(text, length, true);
}

fw_name fw_script_name(const char *text, size_t length)
{
    size_t cut = length > FW_SHARED_NAME_LENGTH ? length - FW_SHARED_NAME_LENGTH : 0;
    while (cut < length && ((unsigned char)text[cut] & 0xc0) == 0x80)
        cut++;
    return cut < length && fw_process.shared ? find_name(text + cut, length - cut, true) : 0;
}

void fw_function_publish(uint32_t function)
{
    if (!function || function >= FW_FUNCTION_LIMIT)
        return;
    struct fw_shared_function *entry = &fw_process.shared->functions[function];
    if (atomic_load_explicit(&entry->name, memory_order_relaxed))
        return;
    struct fw_probe_function known = fw_function_of(function);
    size_t length = known.name ? length_kept(known.name, FW_SHARED_NAME_LENGTH) : 0;
    if (length) {
        entry->kind = (uint16_t)known.kind;
        entry->of_api = function < FW_LIBC_FIRST;
        entry->name = store_name(fw_process.shared, known.name, length);
    }
}
