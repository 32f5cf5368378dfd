/* syncs.h: waits for the GPU as text and JSON. */
#ifndef FW_RENDER_SYNCS_H
#define FW_RENDER_SYNCS_H

#include "analyze/syncs.h"
#include "render/answer.h"

/* Writes "syncs". */
void fw_json_syncs(struct fw_answer *answer, const struct fw_capture *capture,
                   const struct fw_syncs *syncs, size_t top);
/* Writes "presents" and "estimate". */
void fw_json_sync_context(struct fw_answer *answer, const struct fw_capture *capture,
                          const struct fw_syncs *syncs, size_t top);

void fw_print_syncs(struct fw_page *page, const struct fw_capture *capture,
                    const struct fw_syncs *syncs, size_t top);
/* For a summary: up to `top` waits that are long but not harmful, as harmful ones are findings.
 * Prints nothing if there are none. */
void fw_print_long_waits(struct fw_page *page, const struct fw_syncs *syncs, size_t top);

#endif
