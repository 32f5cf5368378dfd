#include "passes.h"

#include <initguid.h>

#include <d3d12.h>
#include <d3dcompiler.h>
#include <dxgi1_4.h>
#include <string.h>

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static IDXGISwapChain1 *chain;
static ID3D12Fence *fence;
static ID3D12RootSignature *root;
static ID3D12PipelineState *pipeline;
static ID3D12DescriptorHeap *heap;
static ID3D12Resource *picture;
static ID3D12CommandAllocator *memory;
static ID3D12GraphicsCommandList *lists[2];
static D3D12_CPU_DESCRIPTOR_HANDLE target;

static D3D12_SHADER_BYTECODE compile(const char *text, const char *profile)
{
    ID3DBlob *code;
    D3DCompile(text, strlen(text), NULL, NULL, NULL, "main", profile, 0, 0, &code, NULL);
    return (D3D12_SHADER_BYTECODE){ID3D10Blob_GetBufferPointer(code),
                                   ID3D10Blob_GetBufferSize(code)};
}

static bool make_pipeline(void)
{
    D3D12_ROOT_SIGNATURE_DESC empty = {0};
    ID3DBlob *code;
    D3D12SerializeRootSignature(&empty, D3D_ROOT_SIGNATURE_VERSION_1, &code, NULL);
    ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(code),
                                     ID3D10Blob_GetBufferSize(code), &IID_ID3D12RootSignature,
                                     (void **)&root);
    D3D12_GRAPHICS_PIPELINE_STATE_DESC material = {
        root,
        compile(HLSL_VERTICES, "vs_4_0"),
        compile(HLSL_PIXELS, "ps_4_0"),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = UINT_MAX,
        .RasterizerState = {D3D12_FILL_MODE_SOLID, D3D12_CULL_MODE_NONE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats[0] = DXGI_FORMAT_R8G8B8A8_UNORM,
        .SampleDesc.Count = 1,
    };
    return SUCCEEDED(ID3D12Device_CreateGraphicsPipelineState(
        device, &material, &IID_ID3D12PipelineState, (void **)&pipeline));
}

static bool start(HWND window)
{
    DXGI_SWAP_CHAIN_DESC1 options = {SIDE,
                                     SIDE,
                                     DXGI_FORMAT_R8G8B8A8_UNORM,
                                     .SampleDesc.Count = 1,
                                     .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                     .BufferCount = 2,
                                     .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    D3D12_RESOURCE_DESC drawn = {D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                 0,
                                 SIDE,
                                 SIDE,
                                 1,
                                 1,
                                 DXGI_FORMAT_R8G8B8A8_UNORM,
                                 {1},
                                 .Flags = D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET};
    D3D12_HEAP_PROPERTIES place = {D3D12_HEAP_TYPE_DEFAULT};
    D3D12_DESCRIPTOR_HEAP_DESC views = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
    D3D12_COMMAND_QUEUE_DESC direct = {D3D12_COMMAND_LIST_TYPE_DIRECT};
    IDXGIFactory2 *factory;
    if (FAILED(CreateDXGIFactory1(&IID_IDXGIFactory2, (void **)&factory)) ||
        FAILED(
            D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device)))
        return false;
    ID3D12Device_CreateCommandQueue(device, &direct, &IID_ID3D12CommandQueue, (void **)&queue);
    IDXGIFactory2_CreateSwapChainForHwnd(factory, (IUnknown *)queue, window, &options, NULL, NULL,
                                         &chain);
    ID3D12Device_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence, (void **)&fence);
    ID3D12Device_CreateCommittedResource(device, &place, D3D12_HEAP_FLAG_NONE, &drawn,
                                         D3D12_RESOURCE_STATE_RENDER_TARGET, NULL,
                                         &IID_ID3D12Resource, (void **)&picture);
    ID3D12Device_CreateDescriptorHeap(device, &views, &IID_ID3D12DescriptorHeap, (void **)&heap);
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &target);
    ID3D12Device_CreateRenderTargetView(device, picture, NULL, target);
    ID3D12Device_CreateCommandAllocator(device, direct.Type, &IID_ID3D12CommandAllocator,
                                        (void **)&memory);
    for (size_t i = 0; i < ARRAYSIZE(lists); i++) {
        ID3D12Device_CreateCommandList(device, 0, direct.Type, memory, NULL,
                                       &IID_ID3D12GraphicsCommandList, (void **)&lists[i]);
        ID3D12GraphicsCommandList_Close(lists[i]);
    }
    return make_pipeline();
}

/* In each of the forms that PIX's headers have had, by turns. */
static void begin_event(ID3D12GraphicsCommandList *list, const char name[4], int turn)
{
    static const struct {
        UINT form, words;
        bool is_wide;
        uint64_t head[3];
    } forms[] = {{0, 0, true},
                 {1, 0, false},
                 {2, 3, false, {0x12 << 10, 0xff336699, 1ULL << 54 | 8ULL << 55}},
                 {2, 3, true, {0x12 << 10, 0xff336699, 8ULL << 55}},
                 {6345127, 3, true, {0xf1 << 12 | 1 << 7 | 4, 0xff336699, 0x7ff012345678}},
                 {6345127, 2, false, {0x33 << 12 | 1 << 7 | 3, 0x7ff012345678}}};
    size_t index = (size_t)turn % ARRAYSIZE(forms);
    uint64_t data[5] = {0};
    memcpy(data, forms[index].head, forms[index].words * sizeof *data);
    for (int i = 0; name[i]; i++)
        ((char *)&data[forms[index].words])[i << forms[index].is_wide] = name[i];
    ID3D12GraphicsCommandList_BeginEvent(list, forms[index].form, data,
                                         (forms[index].words + 1) * sizeof *data);
}

static void open_list(ID3D12GraphicsCommandList *list)
{
    D3D12_VIEWPORT all = {0, 0, SIDE, SIDE, 0, 1};
    D3D12_RECT inside = {0, 0, SIDE, SIDE};
    ID3D12GraphicsCommandList_Reset(list, memory, pipeline);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &target, FALSE, NULL);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &all);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &inside);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
}

/* Scene is the queue's marker. Fog begins in one list, and ends in the next. */
static void draw(int frame, int layers, bool has_markers)
{
    static HANDLE drawn;
    drawn = drawn ? drawn : CreateEventA(NULL, FALSE, FALSE, NULL);
    ID3D12CommandAllocator_Reset(memory);
    open_list(lists[0]);
    if (has_markers)
        begin_event(lists[0], "Sky", frame);
    ID3D12GraphicsCommandList_DrawInstanced(lists[0], 3, 1, 0, 0);
    if (has_markers) {
        ID3D12GraphicsCommandList_EndEvent(lists[0]);
        begin_event(lists[0], "Fog", frame);
    }
    ID3D12GraphicsCommandList_Close(lists[0]);
    open_list(lists[1]);
    ID3D12GraphicsCommandList_DrawInstanced(lists[1], 3, (UINT)layers, 0, 0);
    if (has_markers)
        ID3D12GraphicsCommandList_EndEvent(lists[1]);
    ID3D12GraphicsCommandList_Close(lists[1]);
    if (has_markers)
        ID3D12CommandQueue_BeginEvent(queue, 1, "Scene", sizeof "Scene");
    ID3D12CommandQueue_ExecuteCommandLists(queue, 2, (ID3D12CommandList **)lists);
    if (has_markers)
        ID3D12CommandQueue_EndEvent(queue);
    ID3D12CommandQueue_Signal(queue, fence, (UINT64)frame + 1);
    ID3D12Fence_SetEventOnCompletion(fence, (UINT64)frame + 1, drawn);
    WaitForSingleObject(drawn, INFINITE);
    IDXGISwapChain1_Present(chain, 0, 0);
}

static uint32_t read_back(void)
{
    return 0;
}

static unsigned long stop(void)
{
    void *const parts[] = {chain, lists[0], lists[1], memory, picture,
                           heap,  pipeline, root,     fence,  queue};
    for (size_t i = 0; i < ARRAYSIZE(parts); i++)
        IUnknown_Release((IUnknown *)parts[i]);
    return ID3D12Device_Release(device);
}

const struct api direct3d12 = {"d3d12", start, draw, read_back, stop};
