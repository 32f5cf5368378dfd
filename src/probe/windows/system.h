/* system.h: what the files of this folder share, apart from hooks. */
#ifndef FW_PROBE_WINDOWS_SYSTEM_H
#define FW_PROBE_WINDOWS_SYSTEM_H

#include "probe/core.h"
#include "probe/windows/inject.h"

extern struct fw_ticket fw_own_ticket;
extern HMODULE fw_own_module;

/* ---- platform.c */
/* What stands for a thread as something to wait on. */
uintptr_t fw_object_of_thread(uint32_t tid);

/* ---- modules.c */
/* Hooks the imports of every module, now and as it is loaded. The loader's lock must be held. */
void fw_modules_watch(void);
/* Whether the code is a graphics driver's, or that of an API's own library. */
bool fw_is_graphics_code(uintptr_t address);
bool fw_is_system_code(uintptr_t address);

/* ---- waits.c */
enum fw_handle_role {
    FW_HANDLE_PLAIN,
    FW_HANDLE_TIMER,
    FW_HANDLE_PIPE,       /* The end that is written. */
    FW_HANDLE_FENCE,      /* An event that the GPU will set. */
    FW_HANDLE_SWAP_CHAIN, /* It is signalled when the display can take another frame. */
};
/* `awaited` may be NULL. */
void fw_handle_is(HANDLE handle, enum fw_handle_role role, const struct fw_probe_link *awaited);
/* The object of the pipe's other end, or 0 for any other handle. */
uintptr_t fw_reader_of(HANDLE handle);

/* Times a call that always uses that kind of descriptor. */
struct fw_hooked;
uintptr_t fw_forward_using(struct fw_hooked *call, uint8_t descriptor);

#endif
