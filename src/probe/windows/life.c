/* life.c: the start and the end of the process and of its threads, and the processes that it
 * starts. */
#include "probe/libc/handles.h"
#include "probe/windows/hooks.h"
#include "probe/windows/system.h"

enum {
    BIRTHS = 256,
    PATH_LENGTH = 1024,
};

struct fw_ticket fw_own_ticket;
HMODULE fw_own_module;

/* Left by the thread that starts another, before that runs. */
static struct birth {
    _Atomic uint32_t tid;
    struct fw_thread_birth known;
} births[BIRTHS];

static struct birth *birth_of(uint32_t tid)
{
    return &births[tid / 4 % BIRTHS];
}

static uintptr_t create_thread(struct fw_hooked *call)
{
    const struct fw_thread_state *parent = fw_thread_current();
    if (!parent)
        return fw_forward(call);
    struct fw_thread_birth known = {.in_api = parent->shown.inside || parent->life.birth.in_api,
                                    .starter = parent->life.tid,
                                    .started_ns = fw_probe_now_ns()};
    bool stays_suspended = call->arguments[4] & CREATE_SUSPENDED;
    call->arguments[4] |= CREATE_SUSPENDED;
    HANDLE thread = (HANDLE)fw_forward(call);
    if (!thread)
        return 0;
    uint32_t tid = GetThreadId(thread);
    birth_of(tid)->known = known;
    birth_of(tid)->tid = tid;
    if (!stays_suspended)
        ResumeThread(thread);
    return (uintptr_t)thread;
}

bool fw_find_thread_hook(const char *name, struct fw_hook *hook)
{
    return fw_find_among(&(struct fw_hook){"CreateThread", create_thread, 6}, 1, name, hook);
}

void fw_life_find_birth(struct fw_thread_life *life)
{
    typedef LONG WINAPI query(HANDLE thread, int what, void *answer, ULONG size, ULONG *used);
    static query *ask;
    const int start_address = 9;
    uint32_t tid = (uint32_t)life->tid;
    if (atomic_compare_exchange_strong(&birth_of(tid)->tid, &tid, 0))
        life->birth = birth_of((uint32_t)life->tid)->known;
    /* The first thread to come is the one that loads the probe. */
    ask = ask ? ask : (query *)fw_export_of(L"ntdll.dll", "NtQueryInformationThread");
    if (ask)
        ask(GetCurrentThread(), start_address, &life->birth.routine, sizeof life->birth.routine,
            NULL);
    /* One that a debug callback starts is the program's, though it is born inside a call. */
    life->birth.in_api = fw_is_graphics_code(life->birth.routine) ||
                         (life->birth.in_api && fw_is_system_code(life->birth.routine));
}

static uintptr_t create_process(struct fw_hooked *call)
{
    wchar_t probe[PATH_LENGTH];
    DWORD length = GetModuleFileNameW(fw_own_module, probe, PATH_LENGTH);
    if (fw_process.shared->closed || !length || length == PATH_LENGTH)
        return fw_forward(call);
    const PROCESS_INFORMATION *child = (const void *)call->arguments[9];
    bool stays_suspended = call->arguments[5] & CREATE_SUSPENDED;
    call->arguments[5] |= CREATE_SUSPENDED;
    uintptr_t result = fw_forward(call);
    if ((BOOL)result) {
        fw_inject(child->hProcess, child->hThread, probe, &fw_own_ticket);
        if (!stays_suspended)
            ResumeThread(child->hThread);
    }
    return result;
}

bool fw_find_child_hook(const char *name, struct fw_hook *hook)
{
    static const struct fw_hook hooks[] = {{"CreateProcessA", create_process, 10},
                                           {"CreateProcessW", create_process, 10}};
    return fw_find_among(hooks, ARRAYSIZE(hooks), name, hook);
}

void fw_life_describe(struct fw_slot *slot)
{
    slot->program = slot->pid_namespace = 0;
    slot->name[0] = '\0';
}

void fw_life_end(void)
{
    struct fw_thread_state *state = fw_state_of(fw_probe_self);
    if (state)
        fw_send_closing(state, 0);
}

bool fw_probe_attached(void)
{
    return fw_process.shared != NULL;
}

static void join_recorder(void)
{
    struct fw_shared *shared = fw_platform_start();
    if (!shared)
        return;
    fw_process_become_image(shared);
    fw_process_find_frame_function(shared);
    fw_process.shared = shared;
    fw_thread_attach(NULL);
    fw_modules_watch();
}

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused);

BOOL WINAPI DllMain(HINSTANCE module, DWORD reason, void *unused)
{
    (void)unused;
    if (reason == DLL_PROCESS_ATTACH) {
        fw_own_module = module;
        join_recorder();
    } else if (fw_process.shared && reason == DLL_THREAD_ATTACH) {
        fw_thread_attach(NULL);
    } else if (fw_process.shared && reason == DLL_THREAD_DETACH) {
        fw_note_thread_end(fw_platform_thread_handle());
        fw_thread_detach();
    } else if (fw_process.shared) {
        /* The driver's threads are gone by now, so a call to it might never return. */
        fw_process_finish(NULL);
    }
    return TRUE;
}
