#include "rocks.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    HISTORY_FRAMES = 60 * 60 * 8
};

static struct world history[HISTORY_FRAMES];

void record_history(const struct world *world)
{
    history[world->frame % HISTORY_FRAMES] = *world;
}

/* The file has no name, so the demo leaves nothing behind. */
void autosave(void)
{
    int file = open("/var/tmp", O_TMPFILE | O_WRONLY, 0600);
    /* FAULT: writes the whole replay buffer, and waits for the disk, on the main thread. */
    if (file < 0 || write(file, history, sizeof history) < 0 || fsync(file) != 0)
        perror("autosave");
    close(file);
}
