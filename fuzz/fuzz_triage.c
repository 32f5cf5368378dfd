/* Everything that triage reads: nvidia-smi in all its forms, top, free, benchmarks and .kit files.
 */
#include "harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const lines[] = {"triage input", "triage input --json",
                                        "triage input input --markdown"};
    fuzz_write("input", data, size);
    fuzz_run(lines[size % FW_COUNT_OF(lines)]);
    return 0;
}
