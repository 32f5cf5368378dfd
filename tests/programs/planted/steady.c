/* steady BOUND FRAMES: every frame is held back by the same thing: cpu, gpu, limiter, spin-limiter
 * or io. With `light`, nothing holds it back but the display. */
#include "work.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const double frame_ms = 12;

__attribute__((noinline)) static void animate_crowd(void)
{
    BURN_MS(frame_ms * 0.7);
}

__attribute__((noinline)) static void update_input(void)
{
    BURN_MS(2);
}

__attribute__((noinline)) static void limit_frame_rate(bool spin)
{
    static double due_ms;
    double now_ms = gfx_now_ms();
    due_ms = due_ms + 20 > now_ms ? due_ms + 20 : now_ms;
    int64_t due_ns = (int64_t)(due_ms * 1e6);
    struct timespec due = {due_ns / 1000000000, due_ns % 1000000000};
    if (!spin)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    while (gfx_now_ms() < due_ms)
        continue;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        gfx_fail("usage: %s cpu|gpu|limiter|spin-limiter|io|light FRAMES", argv[0]);
    const char *bound = argv[1];
    long frames = strtol(argv[2], NULL, 10);
    calibrate_burning();
    struct gfx *gfx = gfx_open(&(struct gfx_options){.title = "steady"});
    int load = 0;
    for (long frame = 0; frame < frames; frame++) {
        gfx_begin_frame(gfx);
        if (frame == 0 && strcmp(bound, "gpu") == 0)
            load = (int)(frame_ms * gfx_measure_load_per_ms(gfx));
        gfx_push_marker(gfx, "Scene");
        gfx_draw(gfx, load);
        gfx_pop_marker(gfx);
        gfx_push_marker(gfx, "Interface");
        gfx_draw(gfx, 0);
        gfx_pop_marker(gfx);
        gfx_flush(gfx);
        update_input();
        if (strcmp(bound, "cpu") == 0)
            animate_crowd();
        if (strcmp(bound, "io") == 0)
            write_to_disk(frame_ms);
        gfx_present(gfx);
        if (strstr(bound, "limiter"))
            limit_frame_rate(strcmp(bound, "spin-limiter") == 0);
    }
    gfx_close(gfx);
    return 0;
}
