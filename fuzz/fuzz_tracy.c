/* Tracy's CSV exports. */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_write("input", data, size);
    fuzz_queries("input", "--input-format tracy", size);
    return 0;
}
