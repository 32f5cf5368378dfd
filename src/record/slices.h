/* slices.h: turns a thread's running totals into the slices of the model. */
#ifndef FW_RECORD_SLICES_H
#define FW_RECORD_SLICES_H

#include "model/timeline.h"
#include "probe/protocol.h"

/* Adds the time between two reports of one thread. Nonsense adds nothing. */
void fw_add_slices(struct fw_timeline *timeline, uint32_t thread,
                   const struct fw_usage_record *before, const struct fw_usage_record *after);

#endif
