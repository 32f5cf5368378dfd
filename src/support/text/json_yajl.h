/* json_yajl.h: yajl's callbacks, for a file that turns them into tokens. That file defines
 * on_scalar, on_begin and on_end, which return false to stop the parser. */
#ifndef FW_SUPPORT_TEXT_JSON_YAJL_H
#define FW_SUPPORT_TEXT_JSON_YAJL_H

#include <yajl/yajl_parse.h>

#include "support/text/json_token.h"

/* NOLINTBEGIN(clang-diagnostic-unused-function): alone, the header uses none. */
static inline bool on_scalar(void *context, enum fw_json_token_type type, const char *text,
                             size_t length);
static inline bool on_begin(void *context, enum fw_json_token_type type);
static inline bool on_end(void *context, enum fw_json_token_type type);

static int on_null(void *context)
{
    return on_scalar(context, FW_JSON_TOKEN_NULL, "", 0);
}

static int on_boolean(void *context, int value)
{
    return on_scalar(context, value ? FW_JSON_TOKEN_TRUE : FW_JSON_TOKEN_FALSE, "", 0);
}

static int on_number(void *context, const char *text, size_t length)
{
    return on_scalar(context, FW_JSON_TOKEN_NUMBER, text, length);
}

static int on_key(void *context, const unsigned char *text, size_t length)
{
    return on_scalar(context, FW_JSON_TOKEN_KEY, (const char *)text, length);
}

static int on_string(void *context, const unsigned char *text, size_t length)
{
    return on_scalar(context, FW_JSON_TOKEN_STRING, (const char *)text, length);
}

static int on_begin_object(void *context)
{
    return on_begin(context, FW_JSON_TOKEN_BEGIN_OBJECT);
}

static int on_begin_array(void *context)
{
    return on_begin(context, FW_JSON_TOKEN_BEGIN_ARRAY);
}

static int on_end_object(void *context)
{
    return on_end(context, FW_JSON_TOKEN_END_OBJECT);
}

static int on_end_array(void *context)
{
    return on_end(context, FW_JSON_TOKEN_END_ARRAY);
}

static yajl_handle new_parser(void *context)
{
    /* Numbers arrive as text: yajl's integers overflow and its doubles lose nanoseconds. */
    static const yajl_callbacks callbacks = {
        .yajl_null = on_null,
        .yajl_boolean = on_boolean,
        .yajl_number = on_number,
        .yajl_string = on_string,
        .yajl_start_map = on_begin_object,
        .yajl_map_key = on_key,
        .yajl_end_map = on_end_object,
        .yajl_start_array = on_begin_array,
        .yajl_end_array = on_end_array,
    };
    yajl_handle parser = yajl_alloc(&callbacks, NULL, context);
    yajl_config(parser, yajl_dont_validate_strings, 1);
    return parser;
}

static bool feed(yajl_handle parser, const char *text, size_t length)
{
    return yajl_parse(parser, (const unsigned char *)text, length) == yajl_status_ok;
}
/* NOLINTEND(clang-diagnostic-unused-function) */

#endif
