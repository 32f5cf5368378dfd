/* The JSON reader and Chrome trace events. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("input", data, size);
    fuzz_queries("input", "--input-format chrome", size);
    return 0;
}
