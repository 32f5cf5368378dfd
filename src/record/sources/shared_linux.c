#include "record/sources/shared.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "probe/protocol.h"
#include "record/proc.h"
#include "support/base/map.h"
#include "support/os/clock.h"

bool fw_kernel_can_sample(void)
{
    struct utsname system;
    return uname(&system) == 0 && strverscmp(system.release, FW_FIRST_SAMPLING_KERNEL) >= 0;
}

static void hold_lifeline(struct fw_shared *shared)
{
    _Static_assert(sizeof(pthread_mutex_t) <= sizeof shared->lifeline, "no room for the mutex");
    pthread_mutex_t *mutex = (pthread_mutex_t *)shared->lifeline;
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    /* Never unlocked: that would follow pointers that the program can overwrite. */
    if (pthread_mutex_init(mutex, &attributes) == 0)
        pthread_mutex_lock(mutex);
    pthread_mutexattr_destroy(&attributes);
}

bool fw_shared_map(struct fw_shared_memory *memory, struct fw_error *err)
{
    struct fw_shared *shared = NULL;

    /* System V memory needs no file or descriptor, and Linux lets processes attach it after it has
     * been marked for removal. */
    int id = shmget(IPC_PRIVATE, sizeof *shared, IPC_CREAT | SHM_NORESERVE | 0600);
    shared = id < 0 ? MAP_FAILED : shmat(id, NULL, 0);
    int error = errno;
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    if (shared == MAP_FAILED)
        return fw_fail_with(err, FW_TOOL_FAILED,
                            "cannot make %zu MB of System V shared memory: %s (see the limits "
                            "kernel.shmmax and kernel.shmall)",
                            sizeof *shared >> 20, strerror(error));
    madvise(shared, sizeof *shared, MADV_DONTDUMP);
    madvise(shared, sizeof *shared, MADV_DONTFORK);

    struct stat space;
    shared->token = fw_hash_mix((uint64_t)fw_clock_wall_ns(), (uint64_t)getpid());
    shared->pid_namespace = stat("/proc/self/ns/pid", &space) == 0 ? space.st_ino : 0;
    shared->sampling = fw_kernel_can_sample();
    hold_lifeline(shared);
    memory->shared = shared;
    char filters[16];
    fw_proc_status(getpid(), "Seccomp_filters", filters, sizeof filters);
    snprintf(memory->address, sizeof memory->address, "%x %" PRIx64 " 0000 %04x", (unsigned)id,
             shared->token, (uint16_t)strtoul(filters, NULL, 10));
    return true;
}

void fw_shared_unmap_rings(struct fw_shared *shared)
{
    madvise(shared->rings, sizeof shared->rings, MADV_DONTNEED);
}

void fw_shared_close(struct fw_shared_memory *memory)
{
    struct fw_shared *shared = memory->shared;
    if (!shared)
        return;
    shared->recording = 0;
    shared->closed = 1;
    /* It stays mapped, since the C library lists the lifeline among this thread's locks. */
    fw_shared_unmap_rings(shared);
    memory->shared = NULL;
}
