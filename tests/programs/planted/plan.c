#include "plan.h"

#include "gfx.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    most_faults = 256,
    /* Apart by more than the frames that a stutter is compared with on either side. */
    least_gap = 14,
    gap_spread = 10,
    stretch_gap = 70,
};

static struct fault {
    int frame;
    const char *name;
} faults[most_faults];
static int fault_count;

int plan_faults(int argc, char **argv)
{
    if (argc < 2 || argc - 2 > most_faults)
        gfx_fail("usage: %s SEED FAULT...", argv[0]);
    unsigned seed = (unsigned)strtoul(argv[1], NULL, 10);
    for (; fault_count < argc - 2; fault_count++) {
        int place = rand_r(&seed) % (fault_count + 1);
        faults[fault_count] = faults[place];
        faults[place].name = argv[2 + fault_count];
    }
    int frame = least_gap;
    for (int i = 0; i < fault_count; i++) {
        int margin = strcmp(faults[i].name, "stretch") == 0 ? stretch_gap : 0;
        faults[i].frame = frame + least_gap + rand_r(&seed) % gap_spread + margin;
        frame = faults[i].frame + margin;
        printf("%d %s\n", faults[i].frame, faults[i].name);
    }
    printf("%d end\n", frame + 2 * least_gap);
    fflush(stdout);
    return frame + 2 * least_gap;
}

bool plan_has(const char *fault)
{
    for (int i = 0; i < fault_count; i++)
        if (strcmp(faults[i].name, fault) == 0)
            return true;
    return false;
}

bool planned(int frame, const char *fault)
{
    for (int i = 0; i < fault_count; i++)
        if (faults[i].frame == frame)
            return strcmp(faults[i].name, fault) == 0;
    return false;
}
