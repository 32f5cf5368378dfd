#include "renderer.h"

#include <d3d9.h>

static IDirect3DDevice9 *device;

static bool start(HWND window)
{
    D3DPRESENT_PARAMETERS options = {.Windowed = TRUE,
                                     .SwapEffect = D3DSWAPEFFECT_DISCARD,
                                     .PresentationInterval = D3DPRESENT_INTERVAL_IMMEDIATE};
    IDirect3D9 *api = Direct3DCreate9(D3D_SDK_VERSION);
    IDirect3DStateBlock9 *block;
    /* Recording a state block makes Direct3D replace its device's methods. */
    return api &&
           SUCCEEDED(IDirect3D9_CreateDevice(api, 0, D3DDEVTYPE_HAL, window,
                                             D3DCREATE_HARDWARE_VERTEXPROCESSING, &options,
                                             &device)) &&
           SUCCEEDED(IDirect3DDevice9_BeginStateBlock(device)) &&
           SUCCEEDED(IDirect3DDevice9_EndStateBlock(device, &block));
}

static void draw(int frame)
{
    IDirect3DDevice9_Clear(device, 0, NULL, D3DCLEAR_TARGET, (D3DCOLOR)frame, 1, 0);
    IDirect3DDevice9_Present(device, NULL, NULL, NULL, NULL);
}

static void stop(void)
{
    IDirect3DDevice9_Release(device);
}

const struct renderer direct3d9 = {"d3d9", start, draw, .close = stop};
