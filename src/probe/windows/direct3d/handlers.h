/* handlers.h: those of methods.def that do more than time a call. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_HANDLERS_H
#define FW_PROBE_WINDOWS_DIRECT3D_HANDLERS_H

#include "probe/windows/hooks.h"

/* frames.c */
fw_hook_handler fw_direct3d_present, fw_direct3d_present9, fw_direct3d_release_surface,
    fw_direct3d_get_waitable, fw_direct3d_rehook9;
/* markers.c */
fw_hook_handler fw_direct3d_push_marker, fw_direct3d_pop_marker, fw_direct3d_mark_list,
    fw_direct3d_mark_queue, fw_direct3d_reset_list;
/* work11.c */
fw_hook_handler fw_direct3d_draw11, fw_direct3d_clear11, fw_direct3d_dispatch11, fw_direct3d_copy11,
    fw_direct3d_bind11, fw_direct3d_execute11, fw_direct3d_flush11;
/* fences.c */
fw_hook_handler fw_direct3d_submit12, fw_direct3d_signal_fence, fw_direct3d_arm_fence,
    fw_direct3d_arm_fences, fw_direct3d_poll_fence, fw_direct3d_poll_query, fw_direct3d_map11;

#endif
