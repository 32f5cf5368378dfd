/* timeline_index.h: finds a time range in a large sorted timeline without reading all of it. */
#ifndef FW_MODEL_TIMELINE_INDEX_H
#define FW_MODEL_TIMELINE_INDEX_H

#include "model/timeline.h"

/* The timeline must not change afterwards. */
struct fw_timeline_index *fw_timeline_index_new(const struct fw_timeline *timeline);
void fw_timeline_index_free(struct fw_timeline_index *index); /* Accepts NULL. */

/* As fw_timeline_copy_range, keeping the order. A NULL index copies nothing. */
void fw_timeline_index_copy(const struct fw_timeline_index *index,
                            const struct fw_timeline *timeline, int64_t from_ns, int64_t to_ns,
                            struct fw_timeline *out);

#endif
