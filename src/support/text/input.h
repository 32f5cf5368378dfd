/* input.h: a user's file, read once from start to end in constant memory.
 *
 * gzip and zstd are undone, and text with a byte-order mark becomes UTF-8 without one. Other bytes,
 * and so binary formats, pass unchanged until fw_input_as_text is called. */
#ifndef FW_SUPPORT_TEXT_INPUT_H
#define FW_SUPPORT_TEXT_INPUT_H

#include <stdint.h>

#include "support/base/buffer.h"
#include "support/base/error.h"
#include "support/text/bytes.h"

enum {
    FW_INPUT_HEAD_BYTES = 64 * 1024,
    FW_INPUT_PADDING = 64, /* Readable bytes after what fw_input_peek returns. */
};

enum fw_step {
    FW_STEP_ERROR = -1,
    FW_STEP_END = 0,
    FW_STEP_ROW = 1,
};

/* Told of the bytes read so far, as stored. The total is 0 for a pipe. */
struct fw_progress {
    void (*report)(void *context, uint64_t done_bytes, uint64_t total_bytes); /* May be NULL. */
    void *context;
};

struct fw_input;

/* "-" is standard input. Both return NULL and fill err on failure. */
struct fw_input *fw_input_open(const char *path, struct fw_error *err);
/* The bytes are borrowed until fw_input_close. */
struct fw_input *fw_input_open_memory(const char *name, const void *bytes, size_t length,
                                      struct fw_error *err);
void fw_input_close(struct fw_input *in); /* Accepts NULL. */

/* Has the bytes decoded from `encoding`, unless a byte-order mark has named another. NULL means
 * UTF-8. Call it before any reading; the head changes with it. */
bool fw_input_as_text(struct fw_input *in, const char *encoding, struct fw_error *err);
/* The encoding's name if some bytes so far did not decode, else NULL. They are passed on as bytes
 * that are no UTF-8. */
const char *fw_input_undecoded(const struct fw_input *in);

void fw_input_watch(struct fw_input *in, struct fw_progress progress);
const char *fw_input_path(const struct fw_input *in); /* For messages. */

/* The first FW_INPUT_HEAD_BYTES, or all of a shorter file, followed by a NUL. Reading does not
 * change it. */
struct fw_bytes fw_input_head(const struct fw_input *in);

/* Reading without a copy: the unread bytes at hand, fewer than `at_least` only at the end. They
 * hold until the next peek or line. */
bool fw_input_peek(struct fw_input *in, size_t at_least, struct fw_bytes *bytes,
                   struct fw_error *err);
void fw_input_skip(struct fw_input *in, size_t length); /* At most what was peeked. */

struct fw_line {
    /* Valid UTF-8 (other bytes become \xNN), without its ending, followed by a NUL.
     * The caller may change it. It holds until the next line. */
    char *text;
    size_t length;
    uint64_t number; /* From 1. */
    bool ended;      /* False for a last line without a line break, which may be cut off. */
};

enum fw_step fw_input_line(struct fw_input *in, struct fw_line *line, struct fw_error *err);

/* Whether compressed data stopped before its end. All that it held has been delivered. */
bool fw_input_cut_off(const struct fw_input *in);

/* For reading a plain file side by side. Where the unread bytes begin and end in the file; false if
 * it is a pipe, or its bytes are not read as they are stored. */
bool fw_input_unread_range(const struct fw_input *in, uint64_t *from, uint64_t *to);
/* Borrows the file, and has no head. */
struct fw_input *fw_input_open_part(const struct fw_input *in, uint64_t from, uint64_t to);
/* Goes on after a part that was read to its end. */
void fw_input_pass_part(struct fw_input *in, const struct fw_input *part);

/* For formats that need to seek: the path of a plain file with the content. That of a pipe, memory
 * or a compressed file is copied to a private temporary file, which fw_input_close removes. Call it
 * before any reading. NULL on failure. */
const char *fw_input_file(struct fw_input *in, struct fw_error *err);

#endif
