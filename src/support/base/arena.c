#include "support/base/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

#include "support/base/memory.h"

enum {
    block_bytes = 64 * 1024
};

struct fw_arena_block {
    struct fw_arena_block *previous;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

static void *take(struct fw_arena *arena, size_t bytes, size_t alignment)
{
    struct fw_arena_block *block = arena->block;
    size_t offset = block ? (block->used + alignment - 1) & ~(alignment - 1) : 0;
    if (!block || offset > block->size || bytes > block->size - offset) {
        size_t size = bytes > block_bytes ? bytes : block_bytes;
        block = fw_alloc(1, sizeof *block + size);
        block->previous = arena->block;
        block->size = size;
        arena->block = block;
        offset = 0;
    }
    block->used = offset + bytes;
    return block->bytes + offset;
}

void *fw_arena_alloc(struct fw_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 2)
        bytes = SIZE_MAX / 2; /* Fails as running out of memory. */
    return take(arena, bytes, alignof(max_align_t));
}

void *fw_arena_copy(struct fw_arena *arena, const void *items, size_t count, size_t size)
{
    void *copy = fw_arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *fw_arena_text(struct fw_arena *arena, const char *text, size_t length)
{
    char *copy = take(arena, length + 1, 1);
    return length ? memcpy(copy, text, length) : copy;
}

const char *fw_arena_keep(struct fw_arena *arena, const char *text)
{
    return text ? fw_arena_text(arena, text, strlen(text)) : NULL;
}

char *fw_arena_vprintf(struct fw_arena *arena, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, args);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *text = take(arena, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

char *fw_arena_printf(struct fw_arena *arena, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = fw_arena_vprintf(arena, format, args);
    va_end(args);
    return text;
}

void fw_arena_adopt(struct fw_arena *arena, struct fw_arena *other)
{
    struct fw_arena_block **first = &other->block;
    while (*first)
        first = &(*first)->previous;
    *first = arena->block;
    arena->block = other->block;
    other->block = NULL;
}

void fw_arena_release(struct fw_arena *arena)
{
    while (arena->block) {
        struct fw_arena_block *previous = arena->block->previous;
        free(arena->block);
        arena->block = previous;
    }
}
