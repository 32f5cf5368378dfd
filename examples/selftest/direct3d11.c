#include "renderer.h"

#include <initguid.h>

#include <d3d11_1.h>
#include <d3dcompiler.h>
#include <string.h>

static IDXGISwapChain *chain;
static ID3D11Device *device;
static ID3D11DeviceContext *context;
static ID3DUserDefinedAnnotation *markers;
static ID3D11Resource *picture;
static ID3D11RenderTargetView *target;
static ID3DBlob *code;

static bool start(HWND window)
{
    DXGI_SWAP_CHAIN_DESC options = {.BufferDesc.Format = DXGI_FORMAT_R8G8B8A8_UNORM,
                                    .SampleDesc.Count = 1,
                                    .BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT,
                                    .BufferCount = 1,
                                    .OutputWindow = window,
                                    .Windowed = TRUE};
    const char *text =
        long_shader("float4 main(float4 c : SV_Position) : SV_Target {", "return c;}");
    return SUCCEEDED(D3D11CreateDeviceAndSwapChain(NULL, D3D_DRIVER_TYPE_HARDWARE, NULL, 0, NULL, 0,
                                                   D3D11_SDK_VERSION, &options, &chain, &device,
                                                   NULL, &context)) &&
           SUCCEEDED(IDXGISwapChain_GetBuffer(chain, 0, &IID_ID3D11Texture2D, (void **)&picture)) &&
           SUCCEEDED(ID3D11Device_CreateRenderTargetView(device, picture, NULL, &target)) &&
           SUCCEEDED(ID3D11DeviceContext_QueryInterface(context, &IID_ID3DUserDefinedAnnotation,
                                                        (void **)&markers)) &&
           SUCCEEDED(D3DCompile(text, strlen(text), NULL, NULL, NULL, "main", "ps_4_0", 0, 0, &code,
                                NULL));
}

static void draw(int frame)
{
    const float colour[4] = {(float)(frame % 50) / 50, 0, 0, 1};
    ID3DUserDefinedAnnotation_BeginEvent(markers, L"Sky");
    ID3D11DeviceContext_ClearRenderTargetView(context, target, colour);
    ID3DUserDefinedAnnotation_EndEvent(markers);
    /* This one only asks whether the window can be seen. */
    IDXGISwapChain_Present(chain, 0, DXGI_PRESENT_TEST);
    IDXGISwapChain_Present(chain, 0, 0);
}

OWN void create_pipeline(void)
{
    const void *bytes = ID3D10Blob_GetBufferPointer(code);
    SIZE_T size = ID3D10Blob_GetBufferSize(code);
    ID3D11PixelShader *shader = NULL;
    BLAME(ID3D11Device_CreatePixelShader(device, bytes, size, NULL, &shader));
    if (shader)
        ID3D11PixelShader_Release(shader);
}

static void stop(void)
{
    void *const parts[] = {markers, target, picture, chain, context, device};
    for (size_t i = 0; i < ARRAYSIZE(parts); i++)
        IUnknown_Release((IUnknown *)parts[i]);
}

const struct renderer direct3d11 = {"d3d11", start, draw, create_pipeline, stop};
