/* unload.c: tells the recorder when a library goes, since another may take its addresses. Games
 * that reload their code do so all the time. */
#include <dlfcn.h>
#include <link.h>

#include "probe/libc/libc.h"

static int read_unloads(struct dl_phdr_info *library, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = library->dlpi_subs;
    return 1;
}

FW_PROBE_EXPORT int dlclose(void *handle)
{
    struct fw_thread_state *state = fw_process.draws ? fw_thread_current() : NULL;
    if (!state)
        return FW_REAL(dlclose)(handle);
    uint64_t before = 0, after = 0;
    dl_iterate_phdr(read_unloads, &before);
    int result = FW_REAL(dlclose)(handle);
    dl_iterate_phdr(read_unloads, &after);
    if (after != before) {
        fw_sites_forget();
        struct fw_record record = {.type = FW_RECORD_UNLOAD};
        fw_send(state, &record, sizeof record);
    }
    return result;
}
