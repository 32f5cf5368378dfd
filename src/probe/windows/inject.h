/* inject.h: puts the probe into a process that has not run yet. The recorder does so for the
 * program, and the probe for the program's children. */
#ifndef FW_PROBE_WINDOWS_INJECT_H
#define FW_PROBE_WINDOWS_INJECT_H

#include <stdbool.h>
#include <windows.h>

/* What a probe needs from its recorder. The handles are those of the process that holds it. */
struct fw_ticket {
    HANDLE memory, recorder;
    HANDLE itself;
    double ns_per_cycle; /* Of a thread's CPU clock; 0 if the system keeps none. */
};

enum fw_injection {
    FW_INJECTED,
    FW_INJECTION_NOT_X86_64,
    FW_INJECTION_ANTI_CHEAT,
    FW_INJECTION_DENIED,
};

/* NULL unless the library is loaded, and has it. */
static inline void (*fw_export_of(const wchar_t *library, const char *name))(void)
{
    HMODULE module = GetModuleHandleW(library);
    return module ? (void (*)(void))GetProcAddress(module, name) : NULL;
}

/* The name of the anti-cheat that the program at this path comes with, or NULL. */
const char *fw_anti_cheat_of(const wchar_t *program);
/* FW_INJECTED if nothing is known to be in the way. */
enum fw_injection fw_judge_process(HANDLE process);
/* The probe loads on `thread`, which must be suspended, just before the program's first
 * instruction. It waits for nothing, and if it fails the program runs as it would have. */
enum fw_injection fw_inject(HANDLE process, HANDLE thread, const wchar_t *probe,
                            const struct fw_ticket *ticket);
/* In the new process. False if nobody left it one. */
bool fw_take_ticket(struct fw_ticket *ticket);

#endif
