#include "rocks.h"

#include <math.h>
#include <stdlib.h>

static float between(struct world *world, float low, float high)
{
    return low + (high - low) * (float)(rand_r(&world->seed) % 1000) / 1000;
}

static void launch_rock(struct world *world, struct body *rock)
{
    rock->x = between(world, -1, 1);
    rock->y = between(world, 1.2F, 3);
    rock->radius = between(world, 0.04F, 0.12F);
    rock->speed = between(world, 0.008F, 0.02F);
}

void start_world(struct world *world)
{
    *world = (struct world){.seed = 7, .ship = {0, -0.8F, 0.05F, 0.025F}};
    for (int i = 0; i < ROCK_COUNT; i++)
        launch_rock(world, &world->rocks[i]);
}

static int autopilot(const struct world *world)
{
    float push = -world->ship.x;
    for (int i = 0; i < ROCK_COUNT; i++) {
        float across = world->ship.x - world->rocks[i].x, ahead = world->rocks[i].y - world->ship.y;
        if (ahead > -0.1F && ahead < 0.5F && fabsf(across) < world->rocks[i].radius + 0.1F)
            push += copysignf(1 / (ahead + 0.15F), across);
    }
    return (push > 0.5F) - (push < -0.5F);
}

void advance_world(struct world *world, const struct input *input)
{
    struct body *ship = &world->ship;
    int steering = input->human ? input->steering : autopilot(world);
    ship->x = fmaxf(-1, fminf(1, ship->x + (float)steering * ship->speed));
    for (struct body *rock = world->rocks; rock < world->rocks + ROCK_COUNT; rock++) {
        rock->y -= rock->speed;
        bool hit = hypotf(rock->x - ship->x, rock->y - ship->y) < rock->radius + ship->radius;
        world->hits += hit;
        if (hit || rock->y < -1.2F)
            launch_rock(world, rock);
    }
    world->frame++;
}
