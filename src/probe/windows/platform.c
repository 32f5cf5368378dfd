/* platform.c: platform.h on Windows. */
#include <stdio.h>
#include <string.h>

#include "probe/windows/system.h"

uint32_t fw_thread_slots[FW_WORD_COUNT];
static int64_t ticks_per_s;
static _Atomic bool recorder_died;
static HRESULT(WINAPI *describe_thread)(HANDLE thread, wchar_t **name);
static struct fw_shared *memory;

uintptr_t *fw_later_thread_slot(uint32_t slot)
{
    enum {
        LATER_SLOTS_AT = 0x1780
    };
    static uintptr_t nowhere;
    struct fw_thread_block *block = fw_thread_block();
    uintptr_t *volatile *later = (void *)((char *)block + LATER_SLOTS_AT);
    if (!*later) {
        uint32_t last_error = block->last_error;
        TlsSetValue(slot, NULL);
        block->last_error = last_error;
    }
    nowhere = 0;
    return *later ? &(*later)[slot - ARRAYSIZE(block->first_slots)] : &nowhere;
}

/* The recorder stops a thread for a moment to sample it, and may have been killed just then. */
static void CALLBACK outlive_recorder(void *unused, BOOLEAN timed_out)
{
    (void)unused, (void)timed_out;
    recorder_died = true;
    DWORD tid = memory->lifeline[0];
    HANDLE thread =
        tid ? OpenThread(THREAD_SUSPEND_RESUME | THREAD_QUERY_LIMITED_INFORMATION, FALSE, tid)
            : NULL;
    if (!thread)
        return;
    if (GetProcessIdOfThread(thread) == GetCurrentProcessId())
        ResumeThread(thread);
    CloseHandle(thread);
}

struct fw_shared *fw_platform_start(void)
{
    if (!fw_take_ticket(&fw_own_ticket))
        return NULL;
    for (int word = 0; word < FW_WORD_COUNT; word++) {
        if ((fw_thread_slots[word] = TlsAlloc()) == TLS_OUT_OF_INDEXES)
            return NULL;
    }
    LARGE_INTEGER rate;
    QueryPerformanceFrequency(&rate);
    ticks_per_s = rate.QuadPart;
    describe_thread =
        (__typeof__(describe_thread))fw_export_of(L"kernelbase.dll", "GetThreadDescription");
    memory = MapViewOfFile(fw_own_ticket.memory, FILE_MAP_WRITE, 0, 0, sizeof *memory);
    HANDLE wait;
    return memory && memory->magic == FW_SHARED_MAGIC && !memory->closed &&
                   RegisterWaitForSingleObject(&wait, fw_own_ticket.recorder, outlive_recorder,
                                               NULL, INFINITE,
                                               WT_EXECUTEONLYONCE | WT_EXECUTEINWAITTHREAD)
               ? memory
               : NULL;
}

bool fw_platform_recorder_died(const struct fw_shared *shared)
{
    (void)shared;
    return recorder_died;
}

void fw_platform_tell_user(const char *message, size_t length)
{
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), message, (DWORD)length, &(DWORD){0}, NULL);
}

int64_t fw_platform_clock_ns(uint64_t reading)
{
    const int64_t ns_per_s = 1000000000, ticks = (int64_t)reading;
    return ticks / ticks_per_s * ns_per_s + ticks % ticks_per_s * ns_per_s / ticks_per_s;
}

int64_t fw_probe_now_ns(void)
{
    LARGE_INTEGER ticks;
    QueryPerformanceCounter(&ticks);
    return fw_platform_clock_ns((uint64_t)ticks.QuadPart);
}

/* GetThreadTimes moves in steps of 15.6 ms. */
int64_t fw_probe_thread_cpu_ns(void)
{
    ULONG64 cycles;
    return fw_own_ticket.ns_per_cycle > 0 && QueryThreadCycleTime(GetCurrentThread(), &cycles)
               ? (int64_t)((double)cycles * fw_own_ticket.ns_per_cycle)
               : -1;
}

bool fw_platform_thread_usage(struct fw_usage_record *usage)
{
    usage->run_ns = fw_probe_thread_cpu_ns();
    /* Sleeps are not counted, so each report must allow that there was one. */
    usage->sleeps = usage->time_ns;
    usage->system_ns = usage->minor_faults = usage->major_faults = -1;
    return usage->run_ns >= 0;
}

uint32_t fw_platform_lacks(void)
{
    return 1U << FW_LACK_ON_WINDOWS | (fw_own_ticket.ns_per_cycle > 0 ? 0 : 1U << FW_LACK_CYCLES);
}

void fw_platform_pause(void)
{
    SwitchToThread();
}

void fw_lock(struct fw_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)lock->opaque);
}

bool fw_try_lock(struct fw_lock *lock)
{
    return TryAcquireSRWLockExclusive((SRWLOCK *)lock->opaque);
}

void fw_unlock(struct fw_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)lock->opaque);
}

uint32_t fw_platform_ring_count(void)
{
    return FW_SHARED_THREADS;
}

bool fw_platform_keep_ring(uint32_t index)
{
    return index < FW_SHARED_THREADS;
}

void *fw_platform_allocate(size_t size)
{
    return VirtualAlloc(NULL, size, MEM_COMMIT | MEM_RESERVE, PAGE_READWRITE);
}

bool fw_platform_is_mapped(const volatile void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery((const void *)address, &region, sizeof region) &&
           region.State == MEM_COMMIT;
}

/* Only this thread's own stack is ever copied, so it cannot go away meanwhile. */
size_t fw_platform_copy(int32_t tid, void *to, uintptr_t address, size_t size)
{
    (void)tid;
    uintptr_t end = fw_stack_top_above(address);
    MEMORY_BASIC_INFORMATION region;
    if (!end && VirtualQuery((const void *)address, &region, sizeof region) &&
        region.Protect == PAGE_READWRITE)
        end = (uintptr_t)region.BaseAddress + region.RegionSize;
    size = !end ? 0 : size < end - address ? size : end - address;
    memcpy(to, (const void *)address, size);
    return size;
}

bool fw_platform_has_loaded(const char *name)
{
    return GetModuleHandleA(name) != NULL;
}

int32_t fw_platform_process_id(void)
{
    return (int32_t)GetCurrentProcessId();
}

int32_t fw_platform_thread_id(void)
{
    return (int32_t)GetCurrentThreadId();
}

uintptr_t fw_object_of_thread(uint32_t tid)
{
    return (uintptr_t)1 << 61 | tid; /* No address has that bit. */
}

uintptr_t fw_platform_thread_handle(void)
{
    return fw_object_of_thread(GetCurrentThreadId());
}

uint32_t fw_platform_pid_namespace(void)
{
    return 0;
}

void fw_platform_thread_name(char name[16])
{
    wchar_t *wide = NULL;
    char text[64] = "";
    if (!describe_thread || FAILED(describe_thread(GetCurrentThread(), &wide)) || !wide)
        return;
    WideCharToMultiByte(CP_UTF8, 0, wide, (int)wcsnlen(wide, 15), text, sizeof text - 1, NULL,
                        NULL);
    LocalFree(wide);
    text[15] = '\0';
    memcpy(name, text, 16);
}
