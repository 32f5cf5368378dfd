/* replay.c: runs a fuzz target on the given files, where there is no libFuzzer. */
#include "harness.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    enum {
        most_bytes = 1 << 20
    };
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file) {
            perror(argv[i]);
            return 1;
        }
        uint8_t *data = fw_alloc(most_bytes, 1);
        size_t size = fread(data, 1, most_bytes, file);
        fclose(file);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
    }
    return 0;
}
