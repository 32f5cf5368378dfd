/* calls.h: API calls as text and JSON. */
#ifndef FW_RENDER_CALLS_H
#define FW_RENDER_CALLS_H

#include "analyze/calls.h"
#include "render/answer.h"

/* Writes "calls" and the totals. */
void fw_json_calls(struct fw_answer *answer, const struct fw_calls *calls, size_t top);
void fw_print_calls(struct fw_page *page, const struct fw_calls *calls, size_t top);

#endif
