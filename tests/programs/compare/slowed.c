/* slowed PERCENT FRAMES: draws and simulates a fixed amount in every frame, then works on for
 * PERCENT of the time that took. Nothing is calibrated, so runs vary as the machine does. */
#include "../planted/work.h"

#include <stdlib.h>

enum {
    simulation_turns = 2500000
};

__attribute__((noinline)) static void simulate(void)
{
    BURN_TURNS(simulation_turns);
}

__attribute__((noinline)) static void added_work(double until_ms)
{
    while (gfx_now_ms() < until_ms)
        BURN_TURNS(2000);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        gfx_fail("usage: %s PERCENT FRAMES", argv[0]);
    double share = strtod(argv[1], NULL) / 100;
    long frames = strtol(argv[2], NULL, 10);
    struct gfx *gfx = gfx_open(&(struct gfx_options){.title = "slowed"});
    for (long frame = 0; frame < frames; frame++) {
        double start_ms = gfx_now_ms();
        gfx_begin_frame(gfx);
        gfx_push_marker(gfx, "Scene");
        gfx_draw(gfx, 0);
        gfx_pop_marker(gfx);
        gfx_flush(gfx);
        simulate();
        gfx_present(gfx);
        double now_ms = gfx_now_ms();
        added_work(frame ? now_ms + share * (now_ms - start_ms) : 0);
    }
    gfx_close(gfx);
    return 0;
}
