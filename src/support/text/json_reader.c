/* yajl does the parsing. It cannot go on after an error, so where the text is one of the known
 * near-misses of JSON, this file reads that one token itself and starts a new parser after it.
 * It does the same after the elements that other cores have parsed. */
#include "support/text/json_reader.h"

#include "support/base/limits.h"
#include "support/text/json_ahead.h"
#include "support/text/json_yajl.h"

enum {
    chunk_bytes = 2 * 1024 * 1024,
    /* Held back from yajl, so that the text after a token or an error is in the buffer. */
    lookahead_bytes = 16 * 1024,
};

struct fw_json_reader {
    struct fw_input *in;
    fw_json_visitor *visit;
    void *context;
    struct fw_error *err;
    struct fw_json_outcome outcome;
    bool takes_series;  /* Of objects, with nothing around them. */
    yajl_handle parser; /* NULL once tokens have been delivered past it. */
    struct fw_json_ahead *ahead;

    const char *buffer; /* The input's own. */
    size_t size;
    size_t fed;       /* yajl has seen the buffer up to here. */
    size_t token_end; /* Just after the last token delivered. */
    bool at_eof;

    size_t counted; /* `line` is the line of this offset. */
    uint64_t line;

    char open[FW_MAX_NESTING]; /* '{' or '[' for each open container. */
    int depth;
    enum fw_json_token_type last;
    bool started;
    bool muted;  /* A new parser is being led to the old one's state. */
    bool failed; /* err is filled. */
};

static inline bool deliver(struct fw_json_reader *r, enum fw_json_token_type type, const char *text,
                           size_t length)
{
    struct fw_json_token token = {type, r->depth, text, length, r};
    r->last = type;
    r->failed = !r->visit(r->context, &token, r->err);
    return !r->failed;
}

static bool just_opened(const struct fw_json_reader *r)
{
    return r->last == FW_JSON_TOKEN_BEGIN_OBJECT || r->last == FW_JSON_TOKEN_BEGIN_ARRAY;
}

static bool in_series(const struct fw_json_reader *r)
{
    return r->takes_series && r->depth == 0 && r->last == FW_JSON_TOKEN_END_OBJECT;
}

static size_t skip_spaces(const struct fw_json_reader *r, size_t at)
{
    return fw_skip_blanks(r->buffer, at, r->size);
}

static char byte_at(const struct fw_json_reader *r, size_t at)
{
    return at < r->size ? r->buffer[at] : '\0';
}

static uint64_t line_at(struct fw_json_reader *r, size_t offset)
{
    if (offset > r->counted) {
        r->line +=
            fw_bytes_count((struct fw_bytes){r->buffer + r->counted, offset - r->counted}, '\n');
        r->counted = offset;
    }
    return r->line;
}

uint64_t fw_json_token_line(const struct fw_json_token *token)
{
    return line_at(token->reader, token->reader->token_end);
}

static inline size_t parser_offset(const struct fw_json_reader *r)
{
    return r->fed + yajl_get_bytes_consumed(r->parser);
}

static bool refuse_long_value(struct fw_json_reader *r)
{
    r->failed = true;
    return fw_fail_at(r->err, fw_input_path(r->in), line_at(r, r->token_end),
                      "a JSON value is longer than %d MiB", (int)(FW_MAX_STRING_BYTES >> 20));
}

static inline bool on_scalar(void *context, enum fw_json_token_type type, const char *text,
                             size_t length)
{
    struct fw_json_reader *r = context;
    if (length > FW_MAX_STRING_BYTES)
        return refuse_long_value(r);
    if (r->muted)
        return true;
    size_t end = parser_offset(r);
    char next = byte_at(r, end);
    bool is_inner_quote = type == FW_JSON_TOKEN_STRING && next != ',' && next != '}' &&
                          next != ']' && next != '\0' && !fw_is_blank(next);
    if (is_inner_quote || (r->depth == 0 && r->started))
        return false;
    r->token_end = end;
    return deliver(r, type, text, length);
}

static bool open_container(struct fw_json_reader *r, enum fw_json_token_type type, size_t end)
{
    if (r->depth == FW_MAX_NESTING) {
        r->failed = true;
        return fw_fail_at(r->err, fw_input_path(r->in), line_at(r, end),
                          "the JSON is nested more than %d levels deep", FW_MAX_NESTING);
    }
    r->token_end = end;
    bool ok = deliver(r, type, "", 0);
    r->open[r->depth++] = type == FW_JSON_TOKEN_BEGIN_ARRAY ? '[' : '{';
    r->started = true;
    return ok;
}

static inline bool on_begin(void *context, enum fw_json_token_type type)
{
    struct fw_json_reader *r = context;
    if (r->muted)
        return true;
    bool may_begin =
        r->depth > 0 || !r->started || (in_series(r) && type == FW_JSON_TOKEN_BEGIN_OBJECT);
    return may_begin && open_container(r, type, parser_offset(r));
}

static inline bool on_end(void *context, enum fw_json_token_type type)
{
    struct fw_json_reader *r = context;
    r->depth--;
    r->token_end = parser_offset(r);
    return deliver(r, type, "", 0);
}

static void prime(struct fw_json_reader *r, const char *text)
{
    feed(r->parser, text, strlen(text));
}

static void drop_parser(struct fw_json_reader *r)
{
    if (r->parser)
        yajl_free(r->parser);
    r->parser = NULL;
    r->fed = r->token_end;
}

/* Starts a parser that is inside the open containers, just after the last token. */
static void start_parser(struct fw_json_reader *r)
{
    r->parser = new_parser(r);
    yajl_config(r->parser, yajl_allow_multiple_values, r->takes_series);
    r->muted = true;
    for (int i = 0; i < r->depth; i++)
        prime(r, r->open[i] == '[' ? "[" : i + 1 < r->depth ? "{\"\":" : "{");
    if (r->depth > 0 && r->last == FW_JSON_TOKEN_KEY)
        prime(r, "\"\"");
    else if (r->depth > 0 && !just_opened(r))
        prime(r, r->open[r->depth - 1] == '[' ? "0 " : "\"\":0 ");
    r->muted = false;
}

/* The length of NaN or an infinity at this offset, as C, Python or JavaScript print it, or 0. */
static size_t non_number_length(const struct fw_json_reader *r, size_t at)
{
    static const char *const words[] = {"NaN", "Infinity", "nan(ind)", "nan", "inf"};
    size_t sign = byte_at(r, at) == '-';
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        size_t length = strlen(words[i]);
        if (r->size - at >= sign + length && !memcmp(r->buffer + at + sign, words[i], length))
            return sign + length;
    }
    return 0;
}

/* The closing quote of an unescaped string is the first that the right punctuation follows.
 * Returns 0 if there is none. */
static size_t find_closing_quote(const struct fw_json_reader *r, size_t open, bool is_key)
{
    for (size_t at = open + 1; at < r->size; at++) {
        if (r->buffer[at] != '"')
            continue;
        size_t after = skip_spaces(r, at + 1);
        char next = byte_at(r, after);
        bool in_array = r->open[r->depth - 1] == '[';
        bool closes = next == (in_array ? ']' : '}');
        bool continues = next == ',' && (in_array || byte_at(r, skip_spaces(r, after + 1)) == '"');
        if (is_key ? next == ':' : closes || continues)
            return at;
    }
    return 0;
}

/* Threads that write to one list without a lock leave no comma between its objects, or two. */
static bool read_object_after_commas(struct fw_json_reader *r)
{
    size_t at = skip_spaces(r, r->token_end);
    while (byte_at(r, at) == ',')
        at = skip_spaces(r, at + 1);
    if (in_series(r) && at == r->size && r->at_eof) {
        r->token_end = at;
        return true;
    }
    return byte_at(r, at) == '{' && open_container(r, FW_JSON_TOKEN_BEGIN_OBJECT, at + 1);
}

/* Reads the token that yajl refused, if it is a known near-miss. */
static bool read_near_miss(struct fw_json_reader *r)
{
    if (r->depth == 0)
        return in_series(r) && read_object_after_commas(r);
    bool after_key = r->last == FW_JSON_TOKEN_KEY;
    bool first = just_opened(r);
    bool in_array = r->open[r->depth - 1] == '[';
    if (in_array && (first || r->last == FW_JSON_TOKEN_END_OBJECT) && read_object_after_commas(r))
        return true;
    if (r->failed)
        return false;
    size_t at = skip_spaces(r, r->token_end);
    if (!first) {
        if (byte_at(r, at) != (after_key ? ':' : ','))
            return false;
        at = skip_spaces(r, at + 1);
    }
    if (!first && !after_key && byte_at(r, at) == (in_array ? ']' : '}')) {
        r->token_end = at;
        return true;
    }
    bool is_key = !in_array && !after_key;
    size_t length = is_key ? 0 : non_number_length(r, at);
    if (length > 0) {
        r->token_end = at + length;
        return deliver(r, FW_JSON_TOKEN_NULL, "", 0);
    }
    size_t close = byte_at(r, at) == '"' ? find_closing_quote(r, at, is_key) : 0;
    if (close == 0)
        return false;
    r->outcome.repairs++;
    r->token_end = close + 1;
    return deliver(r, is_key ? FW_JSON_TOKEN_KEY : FW_JSON_TOKEN_STRING, r->buffer + at + 1,
                   close - at - 1);
}

static bool fail_on_syntax(struct fw_json_reader *r)
{
    size_t at = skip_spaces(r, r->token_end);
    size_t length = 0;
    while (length < 40 && byte_at(r, at + length) != '\0' &&
           !strchr("\r\n", r->buffer[at + length]))
        length++;
    fw_fail_at(r->err, fw_input_path(r->in), line_at(r, at), "%s: %.*s",
               r->started && r->depth == 0 ? "more text follows the end of the JSON"
                                           : "the JSON is not valid from here",
               (int)length, length ? r->buffer + at : "");
    return false;
}

/* Drops what has been delivered and reads more. */
static bool refill(struct fw_json_reader *r)
{
    size_t kept = r->size - r->token_end;
    if (kept > FW_MAX_STRING_BYTES)
        return refuse_long_value(r);
    line_at(r, r->token_end);
    fw_input_skip(r->in, r->token_end);
    r->fed -= r->token_end;
    r->counted -= r->token_end;
    r->token_end = 0;

    /* yajl scans an unfinished token again for each chunk: doubling keeps that linear. */
    size_t goal = kept + (kept > chunk_bytes ? kept : chunk_bytes);
    if (goal > FW_MAX_STRING_BYTES + chunk_bytes)
        goal = FW_MAX_STRING_BYTES + chunk_bytes;
    struct fw_bytes text;
    if (!fw_input_peek(r->in, goal, &text, r->err))
        return false;
    r->buffer = text.data;
    r->size = text.length;
    r->at_eof = text.length < goal;
    /* A crash can leave the end of a file filled with zeros. */
    while (r->at_eof && r->size > r->fed && r->buffer[r->size - 1] == '\0')
        r->size--;
    return true;
}

static bool parse_to(struct fw_json_reader *r, size_t end)
{
    while (r->fed < end) {
        if (!r->parser)
            start_parser(r);
        if (feed(r->parser, r->buffer + r->fed, end - r->fed))
            r->fed = end;
        else if (!r->failed && read_near_miss(r))
            drop_parser(r);
        else
            return !r->failed && fail_on_syntax(r);
    }
    return true;
}

/* Whether nothing but an array's comma lies between the last token and this offset. */
static bool element_starts_at(const struct fw_json_reader *r, size_t offset)
{
    return r->depth > 0 && r->depth + FW_JSON_PIECE_DEPTH <= FW_MAX_NESTING &&
           r->open[r->depth - 1] == '[' && !just_opened(r) &&
           skip_spaces(r, r->token_end) == offset - 1;
}

static bool deliver_piece(struct fw_json_reader *r, const struct fw_json_piece *piece)
{
    struct fw_json_token token = {.type = r->last, .reader = r};
    FW_EACH (stored, piece->tokens) {
        token.type = (enum fw_json_token_type)stored->type;
        token.depth = r->depth + stored->depth;
        token.text = (stored->is_unescaped ? piece->unescaped.data : r->buffer) + stored->at;
        token.length = stored->length;
        r->token_end = stored->end;
        if (!r->visit(r->context, &token, r->err))
            return false;
    }
    r->last = token.type;
    drop_parser(r);
    return true;
}

static bool parse_to_piece(struct fw_json_reader *r, size_t index)
{
    size_t offset = fw_json_ahead_offset(r->ahead, index);
    if (!element_starts_at(r, offset) && !parse_to(r, offset))
        return false;
    const struct fw_json_piece *piece =
        element_starts_at(r, offset) ? fw_json_ahead_take(r->ahead, index) : NULL;
    return !piece || deliver_piece(r, piece);
}

static bool parse_buffer(struct fw_json_reader *r)
{
    size_t end = r->at_eof ? r->size : r->size - lookahead_bytes;
    size_t pieces = r->ahead ? fw_json_ahead_start(r->ahead, r->buffer, r->fed, end) : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < pieces; i++)
        ok = parse_to_piece(r, i);
    if (pieces)
        fw_json_ahead_stop(r->ahead);
    return ok && parse_to(r, end);
}

static bool read_all(struct fw_json_reader r, struct fw_json_outcome *outcome)
{
    struct fw_input *in = r.in;
    struct fw_error *err = r.err;
    r.line = 1;
    r.ahead = fw_input_head(in).length == FW_INPUT_HEAD_BYTES ? fw_json_ahead_new() : NULL;
    bool ok = true;
    while (ok && !r.at_eof)
        ok = refill(&r) && parse_buffer(&r);

    r.outcome.cut_off = r.depth > 0;
    r.outcome.end_line = line_at(&r, r.size > 0 ? r.size - 1 : 0);
    if (ok && !r.started) {
        fw_fail_at(err, fw_input_path(in), 1, "expected a JSON object or array");
        ok = false;
    } else if (ok && r.outcome.cut_off && !outcome) {
        fw_fail_at(err, fw_input_path(in), r.outcome.end_line,
                   "the JSON stops in the middle: the file is cut off");
        ok = false;
    }
    if (outcome)
        *outcome = r.outcome;
    drop_parser(&r);
    fw_json_ahead_free(r.ahead);
    return ok;
}

bool fw_json_read(struct fw_input *in, fw_json_visitor *visit, void *context,
                  struct fw_json_outcome *outcome, struct fw_error *err)
{
    return read_all((struct fw_json_reader){in, visit, context, err}, outcome);
}

bool fw_json_read_series(struct fw_input *in, fw_json_visitor *visit, void *context,
                         struct fw_json_outcome *outcome, struct fw_error *err)
{
    return read_all((struct fw_json_reader){in, visit, context, err, .takes_series = true},
                    outcome);
}

bool fw_json_read_text(struct fw_bytes text, fw_json_visitor *visit, void *context,
                       struct fw_error *err)
{
    struct fw_input *in = fw_input_open_memory("JSON", text.data, text.length, err);
    bool ok = in && fw_json_read(in, visit, context, NULL, err);
    fw_input_close(in);
    return ok;
}
