/* passes.h: GPU time by pass, idle gaps and queues, as text and JSON. */
#ifndef FW_RENDER_PASSES_H
#define FW_RENDER_PASSES_H

#include "analyze/passes.h"
#include "render/answer.h"

/* The list "passes". A `top` of 0 means all. */
void fw_json_passes(struct fw_answer *answer, const struct fw_passes *passes, size_t top);
/* "gpu", "queues", "async_candidates" and "idle". */
void fw_json_gpu_use(struct fw_answer *answer, const struct fw_capture *capture,
                     const struct fw_passes *passes, size_t top);

/* The costliest `top` passes, each under its parent. Prints nothing if there are none. */
void fw_print_pass_table(struct fw_page *page, const struct fw_passes *passes, size_t top);
/* The table between a headline and the sections on idle time and queues. */
void fw_print_passes(struct fw_page *page, const struct fw_capture *capture,
                     const struct fw_passes *passes, size_t top);

#endif
