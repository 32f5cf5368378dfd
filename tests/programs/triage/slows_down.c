/* slows_down FROM TO: draws light frames, then heavy ones. As it changes over it renames FROM to
 * TO, which changes what the stand-in for NVML reports. */
#include <stdio.h>
#include <unistd.h>

#include "gfx.h"

static void draw_for(struct gfx *gfx, double duration_ms, int load)
{
    for (double end_ms = gfx_now_ms() + duration_ms; gfx_now_ms() < end_ms;) {
        gfx_begin_frame(gfx);
        gfx_draw(gfx, load);
        usleep(5000);
        gfx_present(gfx);
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct gfx *gfx = gfx_open(&(struct gfx_options){.no_vsync = true});
    gfx_begin_frame(gfx);
    double load_per_ms = gfx_measure_load_per_ms(gfx);
    gfx_present(gfx);
    draw_for(gfx, 1500, 1);
    if (rename(argv[1], argv[2]) != 0)
        gfx_fail("cannot rename %s", argv[1]);
    draw_for(gfx, 2200, (int)(40 * load_per_ms));
    gfx_close(gfx);
    return 0;
}
