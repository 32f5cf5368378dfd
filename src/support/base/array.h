/* array.h: growable arrays. A zeroed one is empty. The macros evaluate `array` more than once. */
#ifndef FW_SUPPORT_BASE_ARRAY_H
#define FW_SUPPORT_BASE_ARRAY_H

#include "support/base/memory.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): types and names cannot be put in parentheses. */
#define FW_ARRAY(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }

/* Visits each item through a pointer called `item`. The array must not grow meanwhile. */
#define FW_EACH(item, array)                                 \
    for (__typeof__((array).items + 0) item = (array).items; \
         item && item != (array).items + (array).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `total` items. Pointers into the array become invalid. */
#define FW_RESERVE(array, total)                                                           \
    ((total) > (array).capacity                                                            \
         ? (void)((array).items = fw_array_grow((array).items, &(array).capacity, (total), \
                                                sizeof(__typeof__(*(array).items))))       \
         : (void)0)

/* FW_PUSH(list, value), also with a compound literal. The value must not read the array. */
#define FW_PUSH(array, ...) \
    (FW_RESERVE(array, (array).count + 1), (void)((array).items[(array).count++] = (__VA_ARGS__)))

#define FW_SORT(array, compare) \
    fw_sort((array).items, (array).count, sizeof(__typeof__(*(array).items)), compare)

#define FW_RELEASE(array) \
    (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

/* For comparators: -1, 0 or 1. */
#define FW_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

void *fw_array_grow(void *items, size_t *capacity, size_t total, size_t item_size)
    __attribute__((returns_nonnull));

/* Stable, so that results are the same on every platform; linear on sorted input. */
void fw_sort(void *items, size_t count, size_t item_size,
             int (*compare)(const void *, const void *));

/* The index of the first sorted item that comes after `key`. */
__attribute__((always_inline)) static inline size_t
fw_first_after(const void *key, const void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare((const char *)items + middle * item_size, key) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
