#include "support/os/thread.h"

#include <stdlib.h>

#include "support/base/memory.h"

void fw_run_in_parallel(void (*run)(void *item), void *items, size_t count, size_t item_size)
{
    if (count == 0)
        return;
    struct fw_os_thread **threads = fw_alloc(count, sizeof(struct fw_os_thread *));
    for (size_t i = 1; i < count; i++)
        threads[i] = fw_os_thread_start(run, (char *)items + i * item_size);
    for (size_t i = 0; i < count; i++) {
        if (threads[i])
            fw_os_thread_join(threads[i]);
        else
            run((char *)items + i * item_size);
    }
    free(threads);
}
