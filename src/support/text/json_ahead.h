/* json_ahead.h: has other cores parse the elements of a long JSON array before they are needed.
 *
 * The text is cut into pieces after commas, without knowing what those belong to. A piece's tokens
 * are right only if its comma turns out to be an array's, which the caller must check. */
#ifndef FW_SUPPORT_TEXT_JSON_AHEAD_H
#define FW_SUPPORT_TEXT_JSON_AHEAD_H

#include "support/base/array.h"
#include "support/base/buffer.h"

enum {
    FW_JSON_PIECE_DEPTH = 32 /* No piece nests deeper. */
};

struct fw_json_stored_token {
    uint32_t at, length; /* In the text, or in `unescaped`. */
    uint32_t end;        /* In the text. */
    uint8_t type, depth;
    bool is_unescaped;
};

/* The valid elements from the start of a piece, as far as each has a comma after it. */
struct fw_json_piece {
    FW_ARRAY(struct fw_json_stored_token) tokens;
    struct fw_buffer unescaped;
};

struct fw_json_ahead;

struct fw_json_ahead *fw_json_ahead_new(void);
void fw_json_ahead_free(struct fw_json_ahead *ahead);

/* Starts on text[from, to), which is under 4 GiB and must not change until fw_json_ahead_stop.
 * Returns the number of pieces: 0 for a short text, or with one core. */
size_t fw_json_ahead_start(struct fw_json_ahead *ahead, const char *text, size_t from, size_t to);
void fw_json_ahead_stop(struct fw_json_ahead *ahead);

/* The offset just after the piece's comma. */
size_t fw_json_ahead_offset(const struct fw_json_ahead *ahead, size_t index);
/* Helps with the parsing until that piece is ready. NULL if no thread has begun it: none will now,
 * as the caller parses it sooner without storing it. Ask in order. */
const struct fw_json_piece *fw_json_ahead_take(struct fw_json_ahead *ahead, size_t index);

#endif
