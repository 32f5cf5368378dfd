/* renderer.h: what the self-test's game needs from each graphics API. */
#ifndef SELFTEST_RENDERER_H
#define SELFTEST_RENDERER_H

#define COBJMACROS
#include <stdbool.h>
#include <windows.h>

enum {
    WIDTH = 160,
    HEIGHT = 120,
};

#define OWN __attribute__((noinline)) static
/* Notes the function and the line that a fault's verdict should name. */
#define BLAME(statement)                                    \
    do {                                                    \
        blamed_function = __func__, blamed_line = __LINE__; \
        statement;                                          \
    } while (0)
extern const char *volatile blamed_function;
extern volatile int blamed_line;

struct renderer {
    const char *name;
    bool (*open)(HWND window);
    void (*draw)(int frame);
    /* Has the driver build one, and throws it away. For one thread, but not the main one. May be
     * NULL. */
    void (*create_pipeline)(void);
    /* May be NULL. An exit kills a translation layer's thread inside the driver, which can hang. */
    void (*close)(void);
};
extern const struct renderer direct3d9, direct3d11, direct3d12, opengl, vulkan;

/* A long sum over the vector `c`, in both HLSL and GLSL, between two texts. It holds until the next
 * call. */
const char *long_shader(const char *before, const char *after);

#endif
