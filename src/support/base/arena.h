/* arena.h: many allocations released at once. Analysis results live in one. Start from {0}. */
#ifndef FW_SUPPORT_BASE_ARENA_H
#define FW_SUPPORT_BASE_ARENA_H

#include <stdarg.h>
#include <stddef.h>

#include "support/base/error.h"

struct fw_arena {
    struct fw_arena_block *block;
};

/* Zeroed, aligned for any type, never NULL, never moved. */
void *fw_arena_alloc(struct fw_arena *arena, size_t count, size_t size)
    __attribute__((returns_nonnull));
void *fw_arena_copy(struct fw_arena *arena, const void *items, size_t count, size_t size);
char *fw_arena_text(struct fw_arena *arena, const char *text, size_t length); /* Adds the NUL. */
const char *fw_arena_keep(struct fw_arena *arena, const char *text);          /* Accepts NULL. */
char *fw_arena_printf(struct fw_arena *arena, const char *format, ...) FW_PRINTF(2, 3);
char *fw_arena_vprintf(struct fw_arena *arena, const char *format, va_list args) FW_PRINTF(2, 0);
/* Leaves `other` empty. What it held lives as long as `arena`. */
void fw_arena_adopt(struct fw_arena *arena, struct fw_arena *other);
void fw_arena_release(struct fw_arena *arena);

#endif
