/* passes.exe API [plain|sync]: a game whose frames are the GPU's, with far more fog in one of them.
 * `plain` leaves out the markers, and `sync` reads a pixel back in each frame. */
#include <stdio.h>
#include <string.h>

#include "passes.h"

enum {
    FRAMES = 100,
    FOGGY_FRAME = 70,
    LAYERS = 8,
};

int main(int argc, char **argv)
{
    const struct api *const all[] = {&direct3d11, &direct3d12, &opengl}, *api = NULL;
    const char *mode = argc > 2 ? argv[2] : "";
    for (size_t i = 0; argc > 1 && i < ARRAYSIZE(all); i++)
        api = strcmp(argv[1], all[i]->name) == 0 ? all[i] : api;
    HWND window = CreateWindowA("static", "passes", WS_POPUP | WS_VISIBLE, 0, 0, SIDE, SIDE, NULL,
                                NULL, NULL, NULL);
    if (!api || !api->open(window))
        return 3;
    for (int frame = 0; frame < FRAMES; frame++) {
        api->draw(frame, frame == FOGGY_FRAME ? 15 * LAYERS : LAYERS, strcmp(mode, "plain") != 0);
        if (strcmp(mode, "sync") == 0)
            api->read_back();
    }
    printf("pixel %08x\n", api->read_back());
    printf("%lu references\n", api->close());
    return 0;
}
