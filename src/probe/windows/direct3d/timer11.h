/* timer11.h: times the work of a Direct3D 11 device's immediate context, from its first present on.
 * An object that is no such context is passed over. Call these inside the program's call, so that
 * what they do is not taken for the program's. */
#ifndef FW_PROBE_WINDOWS_DIRECT3D_TIMER11_H
#define FW_PROBE_WINDOWS_DIRECT3D_TIMER11_H

#include <d3d11_1.h>

#include "probe/windows/hooks.h"

/* Around a present. */
void fw_timer11_presenting(IDXGISwapChain *chain, ID3D11DeviceContext *context, int64_t now_ns);
void fw_timer11_presented(ID3D11DeviceContext *context);

/* Before work of that kind. `cleared` is NULL for work on what is bound. */
void fw_timer11_work(uintptr_t context, uint32_t flags, ID3D11View *cleared);
void fw_timer11_bind(uintptr_t context, const void *target);
/* Before a call that may hand the work so far to the GPU, and after one that has waited for it. */
void fw_timer11_break(uintptr_t context);
void fw_timer11_waited(uintptr_t context);

/* `markers` is a context's interface for them, or 0 for the context that this thread presents. */
void fw_timer11_push(uintptr_t markers, fw_name name);
void fw_timer11_pop(uintptr_t markers);

#endif
