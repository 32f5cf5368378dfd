/* scene.h: three passes, of which the one that the case's first word names is much the heaviest. */
#ifndef VULKAN_SCENE_H
#define VULKAN_SCENE_H

#include <string.h>

#include "cases.h"

enum {
    pass_count = 3
};

static const char *const pass_names[pass_count] = {"shadows", "lighting", "post"};

static inline int load_of(int pass)
{
    return strcmp(pass_names[pass], case_word(0)) == 0 ? 160 : 4;
}

/* Presents frame 0 and then `frame_count` more, and leaves the GPU idle. */
static inline void play(struct gfx *gfx, void (*record)(struct gfx *gfx))
{
    for (int frame = 0; frame <= frame_count; frame++) {
        gfx_begin_frame(gfx);
        record(gfx);
        gfx_present(gfx);
    }
    GFX_CHECK(vkDeviceWaitIdle(gfx->device));
}

static inline void play_and_close(struct gfx *gfx, void (*record)(struct gfx *gfx))
{
    play(gfx, record);
    gfx_close(gfx);
}

#endif
