// Stutters written the way a quick experiment has them: prints "FRAME NAME" for each.
#include <atomic>
#include <cstdio>
#include <ctime>
#include <thread>

#include "gfx.h"

#define OWN_FRAME __attribute__((noinline))

static double now_ms()
{
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_nsec) / 1e6;
}

static void burn(double ms)
{
    for (double end = now_ms() + ms; now_ms() < end;) {
    }
}

static std::atomic<bool> done;

OWN_FRAME static void simulate()
{
    burn(4);
}

OWN_FRAME static void find_paths()
{
    burn(60);
    done = true;
}

OWN_FRAME static void until_done(bool yields)
{
    done = false;
    std::thread(find_paths).detach();
    if (yields)
        while (!done)
            std::this_thread::yield();
    while (!done) {
    }
}

int main()
{
    gfx_options options = {};
    options.no_vsync = true;
    gfx *window = gfx_open(&options);
    const char *const names[] = {"burn", "spin", "yield"};
    for (int frame = 0; frame < 200; frame++) {
        gfx_begin_frame(window);
        simulate();
        if (frame && frame % 20 == 0) {
            int habit = frame / 20 % 3;
            std::printf("%d %s\n", frame, names[habit]);
            habit ? until_done(habit == 2) : find_paths();
        }
        gfx_draw(window, 1);
        gfx_present(window);
    }
    gfx_close(window);
}
