#include "support/text/json_ahead.h"

#include <stdatomic.h>

#include "support/base/units.h"
#include "support/os/thread.h"
#include "support/text/bytes.h"
#include "support/text/json_yajl.h"

enum {
    piece_bytes = 32 * 1024, /* Its tokens stay in the processor's cache. */
    search_bytes = 4096,     /* For a comma to cut at. */
    fewest_pieces = 4,
    most_pieces = 256,
    most_helpers = 3, /* The caller cannot keep up with more. */
};

struct fw_json_ahead {
    const char *text;
    size_t count, offsets[most_pieces + 1];
    struct fw_json_piece pieces[most_pieces];
    atomic_bool ready[most_pieces];
    atomic_size_t next; /* The first piece that no thread has begun. */
    struct fw_os_thread *helpers[most_helpers];
};

struct parse {
    struct fw_json_piece piece;
    const char *text;
    size_t from, to;
    yajl_handle parser;
    int depth;    /* -1 until the array is entered. */
    size_t whole; /* The tokens up to the last element with a comma after it. */
};

static inline void store(struct parse *p, enum fw_json_token_type type, size_t at, size_t length,
                         size_t end, bool is_unescaped)
{
    FW_PUSH(p->piece.tokens,
            (struct fw_json_stored_token){(uint32_t)at, (uint32_t)length, (uint32_t)end,
                                          (uint8_t)type, (uint8_t)p->depth, is_unescaped});
}

static size_t parser_offset(const struct parse *p)
{
    return p->from + yajl_get_bytes_consumed(p->parser);
}

static bool end_element(struct parse *p, size_t end)
{
    end = fw_skip_blanks(p->text, end, p->to);
    if (end == p->to || p->text[end] != ',')
        return false;
    p->whole = p->piece.tokens.count;
    return true;
}

static inline bool on_scalar(void *context, enum fw_json_token_type type, const char *text,
                             size_t length)
{
    struct parse *p = context;
    size_t at = (uintptr_t)text - (uintptr_t)p->text;
    size_t end = at + length + (type != FW_JSON_TOKEN_NUMBER);
    bool is_in_text = at < p->to;
    if (!is_in_text) {
        at = p->piece.unescaped.length;
        end = parser_offset(p);
        fw_buffer_append(&p->piece.unescaped, text, length);
    }
    store(p, type, at, length, end, !is_in_text);
    return p->depth || end_element(p, end);
}

static inline bool on_begin(void *context, enum fw_json_token_type type)
{
    struct parse *p = context;
    if (p->depth >= 0)
        store(p, type, 0, 0, parser_offset(p), false);
    return ++p->depth <= FW_JSON_PIECE_DEPTH;
}

static inline bool on_end(void *context, enum fw_json_token_type type)
{
    struct parse *p = context;
    if (--p->depth < 0)
        return false;
    size_t end = parser_offset(p);
    store(p, type, 0, 0, end, false);
    return p->depth || end_element(p, end);
}

/* False if none is left. */
static bool parse_next(struct fw_json_ahead *ahead)
{
    size_t index = atomic_fetch_add(&ahead->next, 1);
    if (index >= ahead->count)
        return false;
    struct parse p = {ahead->pieces[index], ahead->text, ahead->offsets[index],
                      ahead->offsets[index + 1], .depth = -1};
    p.piece.tokens.count = p.piece.unescaped.length = 0;
    p.parser = new_parser(&p);
    /* The caller meets any error again. */
    (void)(feed(p.parser, "[", 1) && feed(p.parser, p.text + p.from, p.to - p.from));
    yajl_free(p.parser);
    p.piece.tokens.count = p.whole;
    ahead->pieces[index] = p.piece;
    atomic_store(&ahead->ready[index], true);
    return true;
}

static void help(void *ahead)
{
    while (parse_next(ahead))
        continue;
}

/* After a comma between objects if one is near, as that is likeliest to be the long array's. 0 if
 * there is no comma at all. */
static size_t find_cut(const char *text, size_t from, size_t to)
{
    size_t first = 0;
    for (size_t at = from; at < to; at++) {
        if (text[at] != ',')
            continue;
        size_t next = fw_skip_blanks(text, at + 1, to);
        if (text[at - 1] == '}' && next < to && text[next] == '{')
            return at + 1;
        first = first ? first : at + 1;
    }
    return first;
}

size_t fw_json_ahead_start(struct fw_json_ahead *ahead, const char *text, size_t from, size_t to)
{
    size_t cuts = 0;
    for (size_t at = from + 1; at + search_bytes < to && cuts < most_pieces; at += piece_bytes)
        if ((ahead->offsets[cuts] = find_cut(text, at, at + search_bytes)))
            atomic_store(&ahead->ready[cuts++], false);
    ahead->offsets[cuts] = to;
    int64_t helpers = cuts < fewest_pieces ? 0 : fw_min_i64(fw_core_count() - 1, most_helpers);
    ahead->text = text;
    ahead->count = helpers ? cuts : 0;
    atomic_store(&ahead->next, 0);
    for (int i = 0; i < helpers; i++)
        ahead->helpers[i] = fw_os_thread_start(help, ahead);
    return ahead->count;
}

void fw_json_ahead_stop(struct fw_json_ahead *ahead)
{
    atomic_store(&ahead->next, ahead->count);
    for (int i = 0; i < most_helpers; i++) {
        if (ahead->helpers[i])
            fw_os_thread_join(ahead->helpers[i]);
        ahead->helpers[i] = NULL;
    }
}

size_t fw_json_ahead_offset(const struct fw_json_ahead *ahead, size_t index)
{
    return ahead->offsets[index];
}

const struct fw_json_piece *fw_json_ahead_take(struct fw_json_ahead *ahead, size_t index)
{
    for (size_t next = atomic_load(&ahead->next); next <= index;)
        if (atomic_compare_exchange_weak(&ahead->next, &next, index + 1))
            return NULL;
    while (!atomic_load(&ahead->ready[index]))
        if (!parse_next(ahead))
            fw_json_ahead_stop(ahead);
    return &ahead->pieces[index];
}

struct fw_json_ahead *fw_json_ahead_new(void)
{
    return fw_alloc(1, sizeof(struct fw_json_ahead));
}

void fw_json_ahead_free(struct fw_json_ahead *ahead)
{
    for (size_t i = 0; ahead && i < most_pieces; i++) {
        FW_RELEASE(ahead->pieces[i].tokens);
        fw_buffer_release(&ahead->pieces[i].unescaped);
    }
    free(ahead);
}
