/* exports.c: the functions from which a program gets its first objects. */
#define COBJMACROS
#include <initguid.h>
#include <windows.h>

#include <d3d11_1.h>
#include <d3d12.h>
#include <dxgi1_4.h>

#include "probe/windows/direct3d/handlers.h"
#include "probe/windows/direct3d/objects.h"
#include "probe/windows/facts.h"

/* A program may make its swap chain with the factory behind an adapter, and never one itself. */
static void meet_adapter(IUnknown *given)
{
    IDXGIAdapter *adapter;
    IUnknown *factory;
    DXGI_ADAPTER_DESC about;
    char name[FW_SHARED_NAME_LENGTH] = "";
    if (!given || IUnknown_QueryInterface(given, &IID_IDXGIAdapter, (void **)&adapter) != S_OK)
        return;
    if (IDXGIAdapter_GetDesc(adapter, &about) == S_OK &&
        WideCharToMultiByte(CP_UTF8, 0, about.Description, -1, name, sizeof name, NULL, NULL))
        fw_note_gpu(name);
    if (IDXGIAdapter_GetParent(adapter, &IID_IDXGIFactory, (void **)&factory) == S_OK) {
        fw_hook_object(factory, FW_FAMILY_FACTORY);
        IUnknown_Release(factory);
    }
    IDXGIAdapter_Release(adapter);
}

static void meet_device11(ID3D11Device *device)
{
    IDXGIDevice *part;
    IDXGIAdapter *adapter;
    ID3D11DeviceContext *context = NULL;
    fw_hook_object(device, FW_FAMILY_DEVICE11);
    ID3D11Device_GetImmediateContext(device, &context);
    fw_hook_object(context, FW_FAMILY_CONTEXT11);
    if (context)
        ID3D11DeviceContext_Release(context);
    if (ID3D11Device_QueryInterface(device, &IID_IDXGIDevice, (void **)&part) != S_OK)
        return;
    if (IDXGIDevice_GetAdapter(part, &adapter) == S_OK) {
        meet_adapter((IUnknown *)adapter);
        IDXGIAdapter_Release(adapter);
    }
    IDXGIDevice_Release(part);
}

/* Both forms end with the device, its level and its context. A swap chain comes before those. */
static uintptr_t create_device11(struct fw_hooked *call)
{
    uintptr_t device_at = call->arguments[call->count - 3];
    uintptr_t chain_at = call->count > 10 ? call->arguments[call->count - 4] : 0;
    uintptr_t result = fw_forward_timed(call);
    if (fw_made(result, device_at))
        meet_device11(fw_made(result, device_at));
    fw_hook_object(fw_made(result, chain_at), FW_FAMILY_SWAP_CHAIN);
    return result;
}

static uintptr_t create_device12(struct fw_hooked *call)
{
    uintptr_t result = fw_forward_timed(call);
    void *device = fw_made(result, call->arguments[3]);
    fw_hook_object(device, FW_FAMILY_DEVICE12);
    if (device)
        meet_adapter((IUnknown *)call->arguments[0]);
    return result;
}

/* Launchers make these too, to list the GPUs, so they are not yet a reason to record. */
static uintptr_t create_first_object(struct fw_hooked *call)
{
    uintptr_t result = fw_forward(call);
    fw_hook_object(fw_made(result, call->arguments[call->count - 1]), call->function);
    return result;
}

static uintptr_t create_api9(struct fw_hooked *call)
{
    uintptr_t result = fw_forward(call);
    fw_hook_object((void *)result, FW_FAMILY_API9);
    return result;
}

bool fw_find_direct3d_hook(const char *name, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {
        {"CreateDXGIFactory", create_first_object, 2, FW_FAMILY_FACTORY},
        {"CreateDXGIFactory1", create_first_object, 2, FW_FAMILY_FACTORY},
        {"CreateDXGIFactory2", create_first_object, 3, FW_FAMILY_FACTORY},
        {"Direct3DCreate9", create_api9, 1},
        {"Direct3DCreate9Ex", create_first_object, 2, FW_FAMILY_API9},
        {"D3D11CreateDevice", create_device11, 10, FW_DIRECT3D_FIRST + FW_DIRECT3D_CREATE11},
        {"D3D11CreateDeviceAndSwapChain", create_device11, 12,
         FW_DIRECT3D_FIRST + FW_DIRECT3D_CREATE11},
        {"D3D12CreateDevice", create_device12, 4, FW_DIRECT3D_FIRST + FW_DIRECT3D_CREATE12},
        {"D3DCompile", fw_forward_timed, 11, FW_DIRECT3D_FIRST + FW_DIRECT3D_COMPILE},
        {"D3DCompile2", fw_forward_timed, 14, FW_DIRECT3D_FIRST + FW_DIRECT3D_COMPILE},
        {"D3DCompileFromFile", fw_forward_timed, 9, FW_DIRECT3D_FIRST + FW_DIRECT3D_COMPILE_FILE},
        {"D3DPERF_BeginEvent", fw_direct3d_push_marker, 2},
        {"D3DPERF_EndEvent", fw_direct3d_pop_marker, 0},
    };
    return fw_find_among(hooks, ARRAYSIZE(hooks), name, hook);
}
