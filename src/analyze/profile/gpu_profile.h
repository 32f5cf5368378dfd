/* gpu_profile.h: the passes of a capture that has a GPU profile instead of a timeline. */
#ifndef FW_ANALYZE_PROFILE_GPU_PROFILE_H
#define FW_ANALYZE_PROFILE_GPU_PROFILE_H

#include "analyze/profile/pass_list.h"

/* Adds the profile's notes, and one for each top pass; `notes` may be NULL. */
struct fw_passes fw_profile_passes(const struct fw_analysis *analysis, fw_notes *notes);

/* The path of each of the profile's passes, in the arena; NULL for one that lies too deep. */
const char **fw_profile_paths(const struct fw_analysis *analysis);

#endif
