/* passes.h: what main.c needs from each API. */
#define COBJMACROS
#include <stdbool.h>
#include <stdint.h>
#include <windows.h>

enum {
    SIDE = 256
};

struct api {
    const char *name;
    bool (*open)(HWND window);
    /* Sky covers the window once and Fog that many times, both inside Scene. */
    void (*draw)(int frame, int layers, bool has_markers);
    /* Waits for the GPU, and returns one pixel; or 0. */
    uint32_t (*read_back)(void);
    /* Returns how many references to the device are left. */
    unsigned long (*close)(void);
};
extern const struct api direct3d11, direct3d12, opengl;

#define TWICE(text) text text
#define SHADING TWICE(TWICE(TWICE(TWICE("c = c.yzwx * 0.49 + c * c * 0.000001 + 0.25;"))))
#define HLSL_VERTICES                                   \
    "float4 main(uint i : SV_VertexID) : SV_Position {" \
    "return float4(4.0 * (i == 1) - 1.0, 4.0 * (i == 2) - 1.0, 0, 1);}"
#define HLSL_PIXELS "float4 main(float4 c : SV_Position) : SV_Target {" SHADING "return c;}"
