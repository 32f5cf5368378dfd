/* syncs.h: waits for the GPU, as JSON. */
#ifndef FW_OUTPUT_JSON_SYNCS_H
#define FW_OUTPUT_JSON_SYNCS_H

#include "analyze/verdict/syncs.h"
#include "output/json/answer.h"

/* Writes "syncs". */
void fw_json_syncs(struct fw_answer *answer, const struct fw_capture *capture,
                   const struct fw_syncs *syncs, size_t top);

/* The whole answer of the syncs command. */
void fw_write_syncs_json(struct fw_answer *answer, const struct fw_capture *capture,
                         const struct fw_syncs *syncs, size_t top);

#endif
