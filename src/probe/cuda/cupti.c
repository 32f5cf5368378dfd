/* cupti.c: starts CUPTI when the driver starts, and gives it up to any other profiler that asks. */
#include "probe/cuda/cupti.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    FIRST_VERSION = 13, /* CUDA 11.0. From 13.0 the number is 130000 and up. */
    FIRST_UNKNOWN_VERSION = 140000,
    NOT_INITIALIZED = 15,
    TAKEN = 39,
    FLUSH_PERIOD_NS = 100 * 1000 * 1000,
};

struct fw_cupti fw_cupti;
static struct fw_lock lock; /* Guards the rest. */
static void *subscriber;    /* NULL unless the probe has CUPTI. */
static bool is_taken, has_work;
static int32_t owner_pid;

/* A folder may be "", for the loader's own search. */
static void *open_in(const char *folder, const char *below, int flags)
{
    static const char *const versions[] = {".13", ".12", ".11.8", ".11.7", ".11.6", ".11.3", ""};
    void *library = NULL;
    for (size_t i = 0; folder && !library && i < sizeof versions / sizeof *versions; i++) {
        char path[1024];
        snprintf(path, sizeof path, "%s%slibcupti.so%s", folder, below, versions[i]);
        library = dlopen(path, RTLD_LAZY | flags);
    }
    dlerror();
    return library;
}

static void *open_cupti(void)
{
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), getenv("CONDA_PREFIX"),
                              "/usr/local/cuda"};
    void *library = open_in("", "", RTLD_NOLOAD);
    library = library ? library : open_in("", "", 0);
    for (size_t i = 0; !library && i < sizeof toolkits / sizeof *toolkits; i++) {
        static const char *const places[] = {"/extras/CUPTI/lib64/", "/lib64/", "/lib/"};
        for (size_t j = 0; !library && j < sizeof places / sizeof *places; j++)
            library = open_in(toolkits[i], places[j], 0);
    }
    return library;
}

static bool find_functions(void *library)
{
#define FIND(field, name) \
    (fw_cupti.field = (__typeof__(fw_cupti.field))fw_probe_real_dlsym()(library, "cupti" name))
    return FIND(version, "GetVersion") && FIND(timestamp, "GetTimestamp") &&
           FIND(subscribe, "Subscribe") && FIND(unsubscribe, "Unsubscribe") &&
           FIND(enable_domain, "EnableDomain") && FIND(enable_callback, "EnableCallback") &&
           FIND(register_buffers, "ActivityRegisterCallbacks") && FIND(enable, "ActivityEnable") &&
           FIND(disable, "ActivityDisable") && FIND(flush, "ActivityFlushAll") &&
           FIND(next_record, "ActivityGetNextRecord");
#undef FIND
}

/* A forked child has the parent's CUPTI, but none of its threads. */
static void let_go(void)
{
    if (owner_pid != fw_platform_process_id())
        return;
    fw_lock(&lock);
    if (has_work)
        fw_cuda_stop_work();
    if (subscriber)
        fw_cupti.unsubscribe(subscriber);
    has_work = false;
    subscriber = NULL;
    fw_unlock(&lock);
}

/* CUPTI would keep a buffer until it is full. */
static void *flush_now_and_then(void *unused)
{
    struct fw_thread_state *state = fw_thread_current();
    if (state)
        state->shown.inside = FW_CUDA_FIRST;
    for (bool goes_on = true; goes_on;) {
        nanosleep(&(struct timespec){.tv_nsec = FLUSH_PERIOD_NS}, NULL);
        fw_lock(&lock);
        goes_on = has_work;
        if (goes_on)
            fw_cuda_send_work(false);
        fw_unlock(&lock);
    }
    return unused;
}

/* As one of the driver's, which takes none of the program's signals. */
static void start_flusher(struct fw_thread_state *state)
{
    sigset_t all, before;
    pthread_t thread;
    uint32_t inside = state->shown.inside;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    state->shown.inside = FW_CUDA_FIRST;
    if (pthread_create(&thread, NULL, flush_now_and_then, NULL) == 0)
        pthread_detach(thread);
    state->shown.inside = inside;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

/* Returns what is lacking, or FW_LACK_COUNT. */
static enum fw_probe_lack start(struct fw_thread_state *state)
{
    uint32_t version = 0;
    void *library = is_taken ? NULL : open_cupti();
    if (!library)
        return is_taken ? FW_LACK_CUPTI_TAKEN : FW_LACK_CUPTI_ABSENT;
    if (!find_functions(library) || fw_cupti.version(&version) != 0)
        return FW_LACK_CUPTI_FAILED;
    int result = fw_cupti.subscribe(&subscriber, fw_cuda_on_call, (void *)&subscriber);
    if (result != 0) {
        subscriber = NULL;
        return result == TAKEN ? FW_LACK_CUPTI_TAKEN : FW_LACK_CUPTI_FAILED;
    }
    owner_pid = fw_platform_process_id();
    atexit(let_go);
    has_work = version >= FIRST_VERSION && version < FIRST_UNKNOWN_VERSION && fw_cuda_start_work();
    for (uint32_t domain = 1; domain <= FW_CUPTI_DOMAINS; domain++)
        fw_cupti.enable_domain(1, subscriber, domain);
    if (has_work)
        start_flusher(state);
    return has_work ? FW_LACK_COUNT : FW_LACK_CUPTI_FAILED;
}

FW_PROBE_EXPORT int InitializeInjection(void);

/* The driver calls this in the file that CUDA_INJECTION64_PATH names. */
int InitializeInjection(void)
{
    static _Atomic bool called;
    struct fw_thread_state *state = fw_probe_attached() ? fw_thread_current() : NULL;
    /* A graphics driver's own use of CUDA is not the program's. */
    if (!state || state->shown.inside || atomic_exchange(&called, true))
        return 1;
    fw_job_computes();
    if (!fw_process.presents)
        fw_probe_fact(FW_PROBE_FACT_API, "CUDA");
    fw_lock(&lock);
    enum fw_probe_lack lack = start(state);
    fw_unlock(&lock);
    if (lack != FW_LACK_COUNT)
        fw_process.lacks |= 1U << lack;
    return 1;
}

/* ---- The calls with which another profiler begins */

typedef int other_call(void *first, void *second, void *third, void *fourth);

static int give_way(const char *name, void *first, void *second, void *third, void *fourth)
{
    if (subscriber)
        fw_process.lacks |= 1U << FW_LACK_CUPTI_TAKEN;
    is_taken = true;
    let_go();
    void *real = fw_probe_real_dlsym()(RTLD_NEXT, name);
    void *library = real ? NULL : open_in("", "", RTLD_NOLOAD);
    real = library ? fw_probe_real_dlsym()(library, name) : real;
    return real ? ((other_call *)real)(first, second, third, fourth) : NOT_INITIALIZED;
}

#define GIVES_WAY(name)                                            \
    FW_PROBE_EXPORT other_call name;                               \
    int name(void *first, void *second, void *third, void *fourth) \
    {                                                              \
        return give_way(#name, first, second, third, fourth);      \
    }
GIVES_WAY(cuptiSubscribe)
GIVES_WAY(cuptiSubscribe_v2)
GIVES_WAY(cuptiActivityRegisterCallbacks)
