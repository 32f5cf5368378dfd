/* A preloaded library of the user's own, which counts presents as an overlay would. */
#include <GL/glx.h>
#include <dlfcn.h>
#include <stdio.h>

static int swaps;

void glXSwapBuffers(Display *display, GLXDrawable drawable)
{
    void (*next)(Display *, GLXDrawable) = dlsym(RTLD_NEXT, "glXSwapBuffers");
    swaps++;
    next(display, drawable);
}

__attribute__((destructor)) static void report(void)
{
    if (swaps)
        printf("other tool saw %d swaps\n", swaps);
}
