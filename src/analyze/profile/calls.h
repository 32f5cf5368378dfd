/* calls.h: how often each API function is called, what that costs, and where a lighter form exists.
 */
#ifndef FW_ANALYZE_PROFILE_CALLS_H
#define FW_ANALYZE_PROFILE_CALLS_H

#include "analyze/profile/call_list.h"
#include "analyze/profile/events.h"

void fw_find_calls(const struct fw_analysis *analysis, struct fw_calls *calls);
/* The same, with the zones too in a trace of no known API. */
void fw_find_calls_or_zones(const struct fw_analysis *analysis, struct fw_calls *calls);
/* Keeps the functions that the filter accepts, and makes `count` theirs. The notes stay. */
void fw_select_calls(struct fw_calls *calls, const struct fw_name_filter *filter, bool by_count);
void fw_calls_release(struct fw_calls *calls);

#endif
