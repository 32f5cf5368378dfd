/* many_calls FRAMES: makes 20,000 cheap API calls a frame, and prints every frame's time in ms. */
#include "many_calls.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    objects = 4000,
    warm_up_frames = 20
};

int main(int argc, char **argv)
{
    long frames = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
    double *end_ms = frames > warm_up_frames ? calloc((size_t)frames, sizeof *end_ms) : NULL;
    if (!end_ms)
        gfx_fail("usage: %s FRAMES, more than %d", argv[0], warm_up_frames);
    struct gfx *gfx = gfx_open(&(struct gfx_options){.title = "many calls", .no_vsync = true});
    for (long frame = 0; frame < frames; frame++) {
        gfx_begin_frame(gfx);
        gfx_draw(gfx, 1);
        draw_objects(gfx, objects);
        gfx_present(gfx);
        end_ms[frame] = gfx_now_ms();
    }
    gfx_close(gfx);
    for (long frame = warm_up_frames; frame < frames; frame++)
        printf("frame_ms %.4f\n", end_ms[frame] - end_ms[frame - 1]);
    free(end_ms);
    return 0;
}
