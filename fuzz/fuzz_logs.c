/* Recognition, decompression, encodings, the table reader and every frame log. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("input", data, size);
    fuzz_queries("input", "", size);
    return 0;
}
