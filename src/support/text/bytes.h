/* bytes.h: borrowed text that need not end in a NUL. Letter case is ignored for ASCII only. */
#ifndef FW_SUPPORT_TEXT_BYTES_H
#define FW_SUPPORT_TEXT_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

struct fw_bytes {
    const char *data;
    size_t length;
};

/* For "%.*s" in a message: the first 60 bytes. */
#define FW_QUOTED(bytes) (int)((bytes).length < 60 ? (bytes).length : 60), (bytes).data

static inline struct fw_bytes fw_bytes_of(const char *text)
{
    return (struct fw_bytes){text, strlen(text)};
}

static inline struct fw_bytes fw_bytes_from(struct fw_bytes bytes, size_t offset)
{
    return (struct fw_bytes){bytes.data + offset, bytes.length - offset};
}

static inline bool fw_bytes_equal(struct fw_bytes a, struct fw_bytes b)
{
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

static inline bool fw_is_blank(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n';
}

static inline struct fw_bytes fw_bytes_trim(struct fw_bytes bytes)
{
    while (bytes.length && fw_is_blank(bytes.data[0]))
        bytes = fw_bytes_from(bytes, 1);
    while (bytes.length && fw_is_blank(bytes.data[bytes.length - 1]))
        bytes.length--;
    return bytes;
}

/* The offset of the first byte from `at` on that is not blank, or `end`. */
static inline size_t fw_skip_blanks(const char *text, size_t at, size_t end)
{
    while (at < end && fw_is_blank(text[at]))
        at++;
    return at;
}

/* Without the pair of quotes around it, if it has one. */
static inline struct fw_bytes fw_bytes_unquote(struct fw_bytes bytes)
{
    bool quoted = bytes.length >= 2 && bytes.data[0] == '"' && bytes.data[bytes.length - 1] == '"';
    return quoted ? (struct fw_bytes){bytes.data + 1, bytes.length - 2} : bytes;
}

/* These four ignore case. */
bool fw_bytes_is(struct fw_bytes bytes, const char *text);
bool fw_bytes_starts(struct fw_bytes bytes, const char *prefix);
bool fw_bytes_ends(struct fw_bytes bytes, const char *suffix);
const char *fw_bytes_find(struct fw_bytes bytes, const char *text); /* NULL if absent. */

size_t fw_bytes_count(struct fw_bytes bytes, char byte);

/* Cuts the first line, without its ending, off `rest`. False once nothing is left. */
bool fw_bytes_next_line(struct fw_bytes *rest, struct fw_bytes *line);

#endif
