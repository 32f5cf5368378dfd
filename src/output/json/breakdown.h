/* breakdown.h: where a trace's time goes: by group, or by zone without frames, as JSON. */
#ifndef FW_OUTPUT_JSON_BREAKDOWN_H
#define FW_OUTPUT_JSON_BREAKDOWN_H

#include "analyze/profile/groups.h"
#include "analyze/profile/overview.h"
#include "analyze/profile/passes.h"
#include "output/json/answer.h"

/* "groups", and "steady", which is null without them. */
void fw_json_groups(struct fw_json *json, const struct fw_groups *groups);
/* "functions", "zones", "waits" and "gpu_idle_share". */
void fw_json_overview(struct fw_answer *answer, const struct fw_analysis *analysis,
                      const struct fw_overview *overview, const struct fw_passes *passes,
                      size_t top);

#endif
