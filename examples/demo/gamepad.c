#include "rocks.h"

#include <unistd.h>

bool find_gamepad(void)
{
    for (int attempt = 0; attempt < 3; attempt++) {
        if (access("/dev/input/by-id/rocks-gamepad", R_OK) == 0)
            return true;
        usleep(12000); /* FAULT: retries in the middle of a frame. */
    }
    return false;
}
