#include "system/live/machine.h"

#include <math.h>

#include "system/live/counters_windows.h"
#include "system/words.h"

static bool read_cpu_key(const wchar_t *name, DWORD type, void *value, DWORD size)
{
    return RegGetValueW(HKEY_LOCAL_MACHINE, L"HARDWARE\\DESCRIPTION\\System\\CentralProcessor\\0",
                        name, type, NULL, value, &size) == ERROR_SUCCESS;
}

const char *fw_machine_describe(struct fw_system_state *state, int64_t pid)
{
    (void)pid;
    struct fw_host_state *host = &state->host;
    state->on_windows = true;
    wchar_t model[256];
    if (read_cpu_key(L"ProcessorNameString", RRF_RT_REG_SZ, model, sizeof model)) {
        char *text = fw_narrow(model);
        host->cpu_model = fw_system_text(state, fw_words_trim(text));
        free(text);
    }
    DWORD mhz;
    if (read_cpu_key(L"~MHz", RRF_RT_REG_DWORD, &mhz, sizeof mhz))
        host->cpu_mhz = mhz;
    host->cores = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    MEMORYSTATUSEX memory = {.dwLength = sizeof memory};
    if (GlobalMemoryStatusEx(&memory)) {
        host->ram_total_mib = (double)memory.ullTotalPhys / (1024 * 1024);
        host->ram_used_mib = (double)(memory.ullTotalPhys - memory.ullAvailPhys) / (1024 * 1024);
    }
    return NULL;
}

void fw_machine_count_cpu(struct fw_machine_counters *counters)
{
    FILETIME idle, kernel, user;
    /* The kernel's time includes the idle time. */
    bool known = GetSystemTimes(&idle, &kernel, &user);
    counters->cpu_total = known ? fw_filetime_s(kernel) + fw_filetime_s(user) : NAN;
    counters->cpu_busy = known ? counters->cpu_total - fw_filetime_s(idle) : NAN;
}

struct fw_machine_counters fw_machine_count(const char *quota)
{
    (void)quota;
    struct fw_machine_counters counters = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    fw_machine_count_cpu(&counters);
    return counters;
}
