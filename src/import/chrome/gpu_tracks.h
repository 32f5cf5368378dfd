/* gpu_tracks.h: the threads of a Chrome trace that stand for a GPU. */
#ifndef FW_IMPORT_CHROME_GPU_TRACKS_H
#define FW_IMPORT_CHROME_GPU_TRACKS_H

#include "import/trace/trace.h"

/* Turns their zones into GPU work, each in the frame during which its outermost zone began. */
void fw_chrome_take_gpu_tracks(struct fw_trace *trace);

#endif
