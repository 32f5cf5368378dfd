/* timer12.h: measures the GPU time of each Direct3D 12 submit, with a list before and after it.
 * Call these inside a timed call, so that what they do is not taken for the program's. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_TIMER12_H
#define FW_PROBE_WINDOWS_DIRECT3D_TIMER12_H

#include "probe/windows/hooks.h"

/* Forwards a call of ExecuteCommandLists. */
uintptr_t fw_timer12_submit(struct fw_hooked *call, int64_t now_ns);
/* A marker between two submits. `name` is 0 for an end. */
void fw_timer12_mark(void *queue, fw_name name);
/* Sends what has finished on any queue. It never waits for the GPU. */
void fw_timer12_collect(void);

#endif
