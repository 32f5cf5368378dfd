/* fences.c: the ways in which a Direct3D program waits for the GPU. */
#include <windows.h>

#include <d3d11.h>

#include "probe/vulkan/polls.h"
#include "probe/windows/direct3d/handlers.h"
#include "probe/windows/direct3d/timer11.h"
#include "probe/windows/direct3d/timer12.h"
#include "probe/windows/system.h"

enum {
    SIGNALS = 256,
    SHORTEST_WAIT_NS = 500000,
};

/* The latest calls that asked the GPU to give a fence a value. */
static struct signal {
    _Atomic uint64_t key;
    struct fw_probe_link link;
} signals[SIGNALS];

static uint64_t key_of(uintptr_t fence, uint64_t value)
{
    return (fence * UINT64_C(0x9e3779b97f4a7c15) >> 16) + value;
}

static struct fw_probe_link signal_of(uintptr_t fence, uint64_t value)
{
    uint64_t key = key_of(fence, value);
    struct fw_probe_link link = signals[key % SIGNALS].link;
    return signals[key % SIGNALS].key == key ? link : (struct fw_probe_link){0};
}

uintptr_t fw_direct3d_submit12(struct fw_hooked *call)
{
    struct fw_probe_call timed;
    fw_vk_end_polling();
    uintptr_t result = fw_hooked_begin(call, &timed, FW_CALL_SUBMIT)
                           ? fw_timer12_submit(call, timed.start_ns)
                           : fw_forward(call);
    fw_probe_end(&timed);
    return result;
}

uintptr_t fw_direct3d_signal_fence(struct fw_hooked *call)
{
    if (fw_sending() && !fw_probe_in_api()) {
        uint64_t key = key_of(call->arguments[1], call->arguments[2]);
        struct signal *signal = &signals[key % SIGNALS];
        signal->key = 0;
        signal->link = fw_probe_issue(call->function, call->caller);
        signal->link.object = call->arguments[1];
        signal->link.object_type = fw_probe_name("fence");
        signal->key = key;
    }
    return fw_forward_counted(call);
}

/* Without an event, the call itself waits. */
static uintptr_t arm(struct fw_hooked *call, struct fw_probe_link awaited)
{
    HANDLE event = (HANDLE)call->arguments[call->count - 1];
    struct fw_probe_call timed;
    bool recorded = fw_hooked_begin(call, &timed, event ? FW_CALL_OTHER : FW_CALL_GPU_WAIT);
    timed.link = event ? timed.link : awaited;
    if (event && recorded)
        fw_handle_is(event, FW_HANDLE_FENCE, &awaited);
    uintptr_t result = fw_forward(call);
    fw_probe_end(&timed);
    return result;
}

uintptr_t fw_direct3d_arm_fence(struct fw_hooked *call)
{
    return arm(call, signal_of(call->arguments[0], call->arguments[1]));
}

uintptr_t fw_direct3d_arm_fences(struct fw_hooked *call)
{
    return arm(call, (struct fw_probe_link){0});
}

static void report_loop(const struct fw_hooked *call, struct fw_vk_poll_loop loop,
                        struct fw_probe_link link)
{
    fw_vk_report_poll_loop(&(struct fw_vk_call){.function = call->function, .caller = call->caller},
                           loop, &link);
}

uintptr_t fw_direct3d_poll_fence(struct fw_hooked *call)
{
    struct fw_vk_poll_loop loop;
    uintptr_t fence = call->arguments[0], value = fw_forward_counted(call);
    if (fw_sending() && !fw_probe_in_api() && fw_vk_poll_counted(fence, value, &loop))
        report_loop(call, loop, signal_of(fence, value));
    return value;
}

uintptr_t fw_direct3d_poll_query(struct fw_hooked *call)
{
    struct fw_vk_poll_loop loop;
    uintptr_t context = call->arguments[0], query = call->arguments[1];
    struct fw_probe_cheap cheap = fw_probe_enter(call->function);
    bool recorded = cheap.thread && fw_sending();
    if (recorded && !(call->arguments[4] & D3D11_ASYNC_GETDATA_DONOTFLUSH))
        fw_timer11_break(context);
    uintptr_t result = fw_forward(call);
    bool failed = (HRESULT)result == S_FALSE;
    bool ends_loop = recorded && !failed && fw_vk_poll_succeeded(query, &loop);
    if (ends_loop)
        fw_timer11_waited(context);
    fw_probe_leave(cheap);
    if (recorded && failed)
        fw_vk_poll_failed(query);
    if (ends_loop)
        report_loop(call, loop, (struct fw_probe_link){0});
    return result;
}

/* The two kinds that promise to leave the GPU's data alone do not wait for it. */
uintptr_t fw_direct3d_map11(struct fw_hooked *call)
{
    D3D11_MAP use = (D3D11_MAP)call->arguments[3];
    bool only_writes = use == D3D11_MAP_WRITE_DISCARD || use == D3D11_MAP_WRITE_NO_OVERWRITE;
    struct fw_probe_call timed;
    bool may_wait =
        fw_hooked_begin(call, &timed, only_writes ? FW_CALL_UPLOAD : FW_CALL_READBACK) &&
        !only_writes;
    if (may_wait)
        fw_timer11_break(call->arguments[0]);
    uintptr_t result = fw_forward(call);
    if (may_wait && fw_probe_now_ns() - timed.start_ns > SHORTEST_WAIT_NS)
        fw_timer11_waited(call->arguments[0]);
    fw_probe_end(&timed);
    return result;
}
