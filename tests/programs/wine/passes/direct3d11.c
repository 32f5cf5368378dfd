#include "passes.h"

#include <initguid.h>

#include <d3d11_1.h>
#include <d3dcompiler.h>

static IDXGISwapChain *chain;
static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3DUserDefinedAnnotation *markers;
static ID3D11Resource *screen, *fog, *copy;
static ID3D11RenderTargetView *sky_view, *fog_view;
static ID3D11VertexShader *vertices;
static ID3D11PixelShader *pixels;
static ID3D11RasterizerState *both_sides;

static bool start(HWND window)
{
    DXGI_SWAP_CHAIN_DESC options = {.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                    .SampleDesc.Count = 1,
                                    .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                    .BufferCount = 1,
                                    .OutputWindow = window,
                                    .Windowed = TRUE};
    D3D11_TEXTURE2D_DESC drawn = {SIDE, SIDE, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM, {1}}, read = drawn;
    drawn.BindFlags = D3D11_BIND_RENDER_TARGET;
    read.Usage = D3D11_USAGE_STAGING;
    read.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
    D3D11_RASTERIZER_DESC sides = {D3D11_FILL_SOLID, D3D11_CULL_NONE};
    D3D11_VIEWPORT all = {0, 0, SIDE, SIDE, 0, 1};
    ID3DBlob *first, *second;
    if (FAILED(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                             D3D11_SDK_VERSION, &options, &chain, &device, NULL,
                                             &context)) ||
        FAILED(D3DCompile(HLSL_VERTICES, sizeof HLSL_VERTICES - 1, NULL, NULL, NULL, "main",
                          "vs_4_0", 0, 0, &first, NULL)) ||
        FAILED(D3DCompile(HLSL_PIXELS, sizeof HLSL_PIXELS - 1, NULL, NULL, NULL, "main", "ps_4_0",
                          0, 0, &second, NULL)))
        return false;
    IDXGISwapChain_GetBuffer(chain, 0, &IID_ID3D11Texture2D, (void **)&screen);
    ID3D11Device_CreateTexture2D(device, &drawn, NULL, (ID3D11Texture2D **)&fog);
    ID3D11Device_CreateTexture2D(device, &read, NULL, (ID3D11Texture2D **)&copy);
    ID3D11Resource_SetPrivateData(fog, &WKPDID_D3DDebugObjectName, 10, "Fog volume");
    ID3D11Device_CreateRenderTargetView(device, screen, NULL, &sky_view);
    ID3D11Device_CreateRenderTargetView(device, fog, NULL, &fog_view);
    ID3D11Device_CreateVertexShader(device, ID3D10Blob_GetBufferPointer(first),
                                    ID3D10Blob_GetBufferSize(first), NULL, &vertices);
    ID3D11Device_CreatePixelShader(device, ID3D10Blob_GetBufferPointer(second),
                                   ID3D10Blob_GetBufferSize(second), NULL, &pixels);
    ID3D11Device_CreateRasterizerState(device, &sides, &both_sides);
    ID3D11DeviceContext_QueryInterface(context, &IID_ID3DUserDefinedAnnotation, (void **)&markers);
    ID3D11DeviceContext_VSSetShader(context, vertices, NULL, 0);
    ID3D11DeviceContext_PSSetShader(context, pixels, NULL, 0);
    ID3D11DeviceContext_RSSetState(context, both_sides);
    ID3D11DeviceContext_RSSetViewports(context, 1, &all);
    ID3D11DeviceContext_IASetPrimitiveTopology(context, D3D11_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    return true;
}

static void cover(ID3D11RenderTargetView *view, int layers, const wchar_t *marker)
{
    if (marker)
        ID3DUserDefinedAnnotation_BeginEvent(markers, marker);
    ID3D11DeviceContext_OMSetRenderTargets(context, 1, &view, NULL);
    ID3D11DeviceContext_DrawInstanced(context, 3, (UINT)layers, 0, 0);
    if (marker)
        ID3DUserDefinedAnnotation_EndEvent(markers);
}

static void draw(int frame, int layers, bool has_markers)
{
    (void)frame;
    if (has_markers)
        ID3DUserDefinedAnnotation_BeginEvent(markers, L"Scene");
    cover(sky_view, 1, has_markers ? L"Sky" : NULL);
    cover(fog_view, layers, has_markers ? L"Fog" : NULL);
    if (has_markers)
        ID3DUserDefinedAnnotation_EndEvent(markers);
    IDXGISwapChain_Present(chain, 0, 0);
}

static uint32_t read_back(void)
{
    D3D11_MAPPED_SUBRESOURCE mapped;
    ID3D11DeviceContext_CopyResource(context, copy, fog);
    if (FAILED(ID3D11DeviceContext_Map(context, copy, 0, D3D11_MAP_READ, 0, &mapped)))
        return 0;
    uint32_t pixel = *(uint32_t *)mapped.pData;
    ID3D11DeviceContext_Unmap(context, copy, 0);
    return pixel;
}

static unsigned long stop(void)
{
    void *const parts[] = {markers,  sky_view, fog_view,   screen, fog,    copy,
                           vertices, pixels,   both_sides, chain,  context};
    ID3D11DeviceContext_ClearState(context);
    for (size_t i = 0; i < ARRAYSIZE(parts); i++)
        IUnknown_Release((IUnknown *)parts[i]);
    return ID3D11Device_Release(device);
}

const struct api direct3d11 = {"d3d11", start, draw, read_back, stop};
