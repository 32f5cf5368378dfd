/* tool_json.h: the JSON that ngfx-replay prints. */
#ifndef FW_APP_NSIGHT_TOOL_JSON_H
#define FW_APP_NSIGHT_TOOL_JSON_H

#include "app/nsight/invocation.h"
#include "support/text/json_reader.h"
#include "support/text/json_writer.h"

/* Finds the longest whole document among the log lines of the call's output, which starts with one
 * of the characters of `openers`. Fails with FW_TOOL_FAILED where there is none. */
bool fw_ngfx_find_json(struct fw_ngfx_call *call, const char *openers, struct fw_bytes *document,
                       struct fw_error *err);
bool fw_ngfx_visit_json(struct fw_bytes document, fw_json_visitor *visit, void *context,
                        struct fw_error *err);

/* Writes it again, with the environment, the command line and the names of host and user hidden
 * unless they are to be kept. An object gets the warnings of `answering`, unless that is NULL. */
bool fw_ngfx_copy_json(struct fw_bytes document, bool keep_environment,
                       const struct fw_ngfx_install *answering, struct fw_json *json,
                       struct fw_error *err);

/* Writes one token that is not a key. `text` is its text, with a NUL. */
void fw_ngfx_put_token(struct fw_json *json, const char *key, enum fw_json_token_type type,
                       const char *text);

#endif
