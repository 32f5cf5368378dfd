#include "work.h"

#include <stdlib.h>
#include <unistd.h>

double turns_per_ms;

void calibrate_burning(void)
{
    const double turns = 200000;
    for (int i = 0; i < 20; i++) {
        double start_ms = gfx_now_ms();
        BURN_TURNS(turns);
        double rate = turns / (gfx_now_ms() - start_ms);
        turns_per_ms = rate > turns_per_ms ? rate : turns_per_ms;
    }
}

void write_to_disk(double ms)
{
    static char block[1 << 20];
    static int file = -1;
    double end_ms = gfx_now_ms() + ms;
    if (file < 0) {
        char name[] = "planted-XXXXXX";
        file = mkstemp(name);
        unlink(name);
    }
    while (gfx_now_ms() < end_ms)
        if (pwrite(file, block, sizeof block, 0) < 0 || fsync(file) != 0)
            gfx_fail("cannot write to the current folder");
}
