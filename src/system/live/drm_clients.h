/* drm_clients.h: each process's use of AMD and Intel GPUs, from the fdinfo of its /dev/dri files.
 * Only the processes of this user can be seen. */
#ifndef FW_SYSTEM_LIVE_DRM_CLIENTS_H
#define FW_SYSTEM_LIVE_DRM_CLIENTS_H

#include "model/system_state.h"

struct fw_drm_clients *fw_drm_clients_open(void);
void fw_drm_clients_close(struct fw_drm_clients *clients);

/* Reads every client's counters. */
void fw_drm_clients_read(struct fw_drm_clients *clients);

/* Adds the last reading to the state's clients of the GPU at that PCI address. Their sums fill what
 * the sample lacks. */
void fw_drm_clients_report(const struct fw_drm_clients *clients, const char *address, int gpu,
                           struct fw_system_state *state, struct fw_gpu_sample *sample);

#endif
