#include "rocks.h"

#include <math.h>
#include <pthread.h>

static uint8_t pixels[NEBULA_SIZE * NEBULA_SIZE];

static void *paint_nebula(void *sector)
{
    pthread_setname_np(pthread_self(), "Streaming");
    float phase = (float)*(const int *)sector;
    for (int row = 0; row < NEBULA_SIZE; row++) {
        for (int column = 0; column < NEBULA_SIZE; column++) {
            float x = (float)column * 4 / NEBULA_SIZE, y = (float)row * 4 / NEBULA_SIZE;
            for (int swirl = 1; swirl <= 10; swirl++) {
                x += sinf(y * (float)swirl + phase) / (float)swirl;
                y += cosf(x * (float)swirl - phase) / (float)swirl;
            }
            pixels[row * NEBULA_SIZE + column] = (uint8_t)(127 + 127 * sinf(x + y));
        }
    }
    return NULL;
}

const uint8_t *load_nebula(int sector)
{
    pthread_t painter;
    if (pthread_create(&painter, NULL, paint_nebula, &sector) == 0)
        pthread_join(painter, NULL); /* FAULT: waits at once for its background work. */
    return pixels;
}
