/* spins.h: samples of a thread that waits on its core, and so looks like one that works. */
#ifndef FW_ANALYZE_SPINS_H
#define FW_ANALYZE_SPINS_H

#include "analyze/analysis.h"
#include "analyze/tracks.h"

/* Whether it was taken in a yield, a pause, an atomic load or a loop that only watches memory. */
bool fw_sample_polls(const struct fw_analysis *analysis, const struct fw_sample *sample);

/* What a spin was waiting for at this sample: a sample of the program's only other thread that was
 * at work then. NULL if there are none or several. */
const struct fw_sample *fw_spun_for(const struct fw_analysis *analysis,
                                    const struct fw_tracks *tracks, const struct fw_sample *spin);

#endif
