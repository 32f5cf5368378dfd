/* frames.c: Direct3D's presents. */
#define COBJMACROS
#include <windows.h>

#include <d3d11.h>
#include <d3d12.h>

#include "probe/vulkan/polls.h"
#include "probe/windows/direct3d/handlers.h"
#include "probe/windows/direct3d/objects.h"
#include "probe/windows/direct3d/owned.h"
#include "probe/windows/direct3d/timer11.h"
#include "probe/windows/direct3d/timer12.h"
#include "probe/windows/facts.h"
#include "probe/windows/system.h"

/* NULL for another API. The swap chain keeps it alive. */
static ID3D11DeviceContext *context_of(IDXGISwapChain *chain)
{
    ID3D11Device *device;
    ID3D11DeviceContext *context = NULL;
    if (IDXGISwapChain_GetDevice(chain, &IID_ID3D11Device, (void **)&device) != S_OK)
        return NULL;
    ID3D11Device_GetImmediateContext(device, &context);
    fw_let_go(context);
    fw_let_go(device);
    return context;
}

static const char *name_other_api(IDXGISwapChain *chain)
{
    IUnknown *device;
    if (IDXGISwapChain_GetDevice(chain, &IID_ID3D12Device, (void **)&device) == S_OK) {
        fw_let_go(device);
        return "Direct3D 12";
    }
    fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
    return "DXGI";
}

uintptr_t fw_direct3d_present(struct fw_hooked *call)
{
    IDXGISwapChain *chain = (IDXGISwapChain *)call->arguments[0];
    UINT refreshes = (UINT)call->arguments[1];
    if (call->arguments[2] & DXGI_PRESENT_TEST)
        return fw_forward(call);
    struct fw_probe_call timed;
    bool recorded = fw_hooked_begin(call, &timed, FW_CALL_PRESENT);
    ID3D11DeviceContext *context = recorded ? context_of(chain) : NULL;
    if (context)
        fw_timer11_presenting(chain, context, timed.start_ns);
    uintptr_t result = fw_forward(call);
    /* Direct3D 11 rewrites its context's table as it runs, so that is hooked again every frame. */
    fw_hook_object(context, FW_FAMILY_CONTEXT11);
    if (context)
        fw_timer11_presented(context);
    else if (recorded)
        fw_timer12_collect();
    /* One that was asked not to wait fails while the queue is full, and is no frame. */
    timed.kind = SUCCEEDED((HRESULT)result) ? timed.kind : FW_CALL_ACQUIRE;
    fw_probe_end(&timed);
    if (!recorded || FAILED((HRESULT)result))
        return result;
    DXGI_SWAP_CHAIN_DESC about;
    if (IDXGISwapChain_GetDesc(chain, &about) == S_OK)
        fw_note_size((uintptr_t)chain, about.BufferDesc.Width, about.BufferDesc.Height);
    fw_note_api(context ? "Direct3D 11" : name_other_api(chain));
    fw_note_interval(refreshes);
    fw_vk_end_polling();
    fw_probe_present(&timed, (uintptr_t)chain);
    return result;
}

uintptr_t fw_direct3d_present9(struct fw_hooked *call)
{
    struct fw_probe_call timed;
    bool recorded = fw_hooked_begin(call, &timed, FW_CALL_PRESENT);
    uintptr_t result = fw_forward(call);
    timed.kind = SUCCEEDED((HRESULT)result) ? timed.kind : FW_CALL_ACQUIRE;
    fw_probe_end(&timed);
    if (recorded && SUCCEEDED((HRESULT)result)) {
        fw_note_api("Direct3D 9");
        fw_process.lacks |= 1U << FW_LACK_GPU_TIME;
        fw_probe_present(&timed, call->arguments[0]);
    }
    return result;
}

uintptr_t fw_direct3d_release_surface(struct fw_hooked *call)
{
    uintptr_t references = fw_forward(call);
    if (!(ULONG)references)
        fw_probe_surface_destroyed(call->arguments[0]);
    return references;
}

uintptr_t fw_direct3d_get_waitable(struct fw_hooked *call)
{
    uintptr_t handle = fw_forward(call);
    if (handle)
        fw_handle_is((HANDLE)handle, FW_HANDLE_SWAP_CHAIN, NULL);
    return handle;
}

/* After these, Direct3D 9 has written its own table back. */
uintptr_t fw_direct3d_rehook9(struct fw_hooked *call)
{
    uintptr_t result = fw_forward_timed(call);
    fw_hook_object((void *)call->arguments[0], FW_FAMILY_DEVICE9);
    return result;
}
