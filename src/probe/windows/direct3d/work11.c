/* work11.c: the calls that give a Direct3D 11 context work, or hand it to the GPU. */
#include "probe/vulkan/polls.h"
#include "probe/windows/direct3d/handlers.h"
#include "probe/windows/direct3d/timer11.h"

static uintptr_t forward_work(struct fw_hooked *call, uint32_t flags, uintptr_t cleared)
{
    struct fw_probe_cheap cheap = fw_probe_enter(call->function);
    if (cheap.thread)
        fw_timer11_work(call->arguments[0], flags, (ID3D11View *)cleared);
    uintptr_t result = fw_forward(call);
    fw_probe_leave(cheap);
    return result;
}

uintptr_t fw_direct3d_draw11(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_GRAPHICS, 0);
}

uintptr_t fw_direct3d_clear11(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_GRAPHICS, call->arguments[1]);
}

uintptr_t fw_direct3d_dispatch11(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_COMPUTE, 0);
}

uintptr_t fw_direct3d_copy11(struct fw_hooked *call)
{
    return forward_work(call, FW_PROBE_GPU_TRANSFER, 0);
}

/* Both forms start with the number of colour targets, those, and the depth target. */
uintptr_t fw_direct3d_bind11(struct fw_hooked *call)
{
    UINT count = (UINT)call->arguments[1];
    void *const *colours = (void *const *)call->arguments[2];
    if (count != D3D11_KEEP_RENDER_TARGETS_AND_DEPTH_STENCIL && !fw_probe_in_api())
        fw_timer11_bind(call->arguments[0],
                        count && colours && *colours ? *colours : (void *)call->arguments[3]);
    return fw_forward_counted(call);
}

/* What a deferred context recorded may draw to any target, so it is a pass of its own. */
uintptr_t fw_direct3d_execute11(struct fw_hooked *call)
{
    uintptr_t context = call->arguments[0];
    struct fw_probe_call timed;
    fw_vk_end_polling();
    bool recorded = fw_hooked_begin(call, &timed, FW_CALL_SUBMIT);
    if (recorded) {
        fw_timer11_push(context, fw_probe_name("ExecuteCommandList"));
        fw_timer11_work(context, FW_PROBE_GPU_GRAPHICS, NULL);
    }
    uintptr_t result = fw_forward(call);
    if (recorded)
        fw_timer11_pop(context);
    fw_probe_end(&timed);
    return result;
}

uintptr_t fw_direct3d_flush11(struct fw_hooked *call)
{
    struct fw_probe_call timed;
    if (fw_hooked_begin(call, &timed, FW_CALL_SUBMIT))
        fw_timer11_break(call->arguments[0]);
    uintptr_t result = fw_forward(call);
    fw_probe_end(&timed);
    return result;
}
