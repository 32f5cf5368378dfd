#include "record/sources/shared.h"

#include "probe/protocol.h"
#include "record/proc_windows.h"

bool fw_kernel_can_sample(void)
{
    return true;
}

/* It has no name: each probe is handed a handle. */
bool fw_shared_map(struct fw_shared_memory *memory, struct fw_error *err)
{
    struct fw_shared *shared = NULL;
    HANDLE mapping =
        CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof *shared, NULL);
    shared = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0) : NULL;
    if (!shared)
        return fw_fail_with(err, FW_TOOL_FAILED,
                            "cannot make %zu MB of shared memory (error %lu): close some programs, "
                            "or enlarge the paging file",
                            sizeof *shared >> 20, GetLastError());
    fw_proc_note_holds_in(&shared->lifeline[0]);
    *memory = (struct fw_shared_memory){shared, .mapping = mapping};
    return true;
}

/* For pages that are not locked, this takes them out of the working set. */
void fw_shared_unmap_rings(struct fw_shared *shared)
{
    uint32_t used = shared->slots_used;
    VirtualUnlock(shared->rings,
                  (used < FW_SHARED_THREADS ? used : FW_SHARED_THREADS) * sizeof *shared->rings);
}

void fw_shared_close(struct fw_shared_memory *memory)
{
    if (!memory->shared)
        return;
    memory->shared->recording = 0;
    memory->shared->closed = 1;
    fw_proc_note_holds_in(NULL);
    UnmapViewOfFile(memory->shared);
    CloseHandle(memory->mapping);
    memory->shared = NULL;
}
