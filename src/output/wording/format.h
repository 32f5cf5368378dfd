/* format.h: figures, names and lists as every form of an answer gives them. */
#ifndef FW_OUTPUT_WORDING_FORMAT_H
#define FW_OUTPUT_WORDING_FORMAT_H

#include "analyze/analysis.h"

typedef FW_ARRAY(const char *) fw_sentences;

/* Figures as people read them. Each returns "-" for NaN. */
const char *fw_format_count(struct fw_arena *arena, int64_t count); /* 3,412 */
const char *fw_format_ms(struct fw_arena *arena, double ms);        /* 0.042, 0.42, 39.7, 1234 */
const char *fw_format_share(struct fw_arena *arena, double share);  /* 0.97 is 97% */
const char *fw_format_id(struct fw_arena *arena, uint64_t id);      /* Of a cause, run or shader. */
/* Cuts a long name to `characters`, with an ellipsis. NULL gives "-". */
const char *fw_format_name(struct fw_arena *arena, const char *name, size_t characters);

/* "function  folder/file.c:12", with what is known of it; "" if nothing is. */
const char *fw_format_site(struct fw_arena *arena, struct fw_site site);

/* In place of --top where it is not given: each list then has the length that suits it. */
#define FW_DEFAULT_TOP SIZE_MAX

static inline size_t fw_top_or(size_t top, size_t usual)
{
    return top == FW_DEFAULT_TOP ? usual : top;
}

/* How many of `count` items --top lets through; 0 means all. */
static inline size_t fw_top(size_t count, size_t top)
{
    top = fw_top_or(top, FW_USUAL_TOP);
    return top && top < count ? top : count;
}

/* Whoever asks for longer lists than usual wants the answer whole. */
static inline bool fw_top_is_raised(size_t top, size_t usual)
{
    return !top || fw_top_or(top, usual) > usual;
}

/* The capture's own entries, then `more`. Either may be NULL. Release the list. */
fw_sentences fw_all_missing(const struct fw_capture *capture, const fw_sentences *more);

static inline const char *fw_basis_name(bool inferred)
{
    return inferred ? "inferred" : "measured";
}

#endif
