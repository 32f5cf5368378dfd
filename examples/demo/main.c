#include "rocks.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    long frames = argc > 1 ? strtol(argv[1], NULL, 10) : 600;
    struct world world;
    struct input input = {0};
    open_window();
    start_renderer();
    start_world(&world);
    set_background(load_nebula(0));

    while (world.frame < frames && !input.quit) {
        read_keyboard(&input);
        if (world.frame % 400 == 100)
            find_gamepad();
        if (world.frame % 270 == 240)
            set_background(load_nebula(world.frame / 270 + 1));
        if (world.frame % 400 == 380)
            autosave();
        record_history(&world);
        draw_world(&world);
        show_frame();
        advance_world(&world, &input);
    }
    close_window();
    printf("Game over: hit %d times in %d frames.\n", world.hits, world.frame);
    return 0;
}
