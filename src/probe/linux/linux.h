/* linux.h: what the files of this folder share, and what the C library's wrappers tell them. */
#ifndef FW_PROBE_LINUX_LINUX_H
#define FW_PROBE_LINUX_LINUX_H

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "probe/platform.h"

enum {
    FW_SYS_IO_URING_ENTER = 426 /* Newer than some systems' headers. */
};

/* ---- system_calls.c */
/* The C library's own `syscall`, past every other tool's wrapper. Wine lets only that library's
 * code reach the kernel, and a sanitizer's wrappers may not be ready. It sets errno on failure. */
extern long (*fw_kernel)(long number, ...);
/* One call that leaves errno alone. Returns -1 if it fails or is forbidden. */
long fw_call_for(enum fw_system_use use, long number, long a, long b, long c, long d);
/* What earlier programs of this process learnt of its seccomp filters. */
void fw_system_calls_start(uint32_t forbidden, uint32_t known_filters);
/* Counts one that was read, and returns how many are known. */
uint32_t fw_expect_filter(void);
/* Returns once no thread is in such a call. */
void fw_forbid(uint32_t uses);
uint32_t fw_forbidden(void);
void fw_lack(enum fw_probe_lack lack);
/* The soft limit; UINT64_MAX if there is none, or it cannot be read. */
uint64_t fw_resource_limit(int resource);

/* ---- shared_memory.c */
/* Tells the programs that this process executes, which inherit its filters. */
void fw_pass_on_filters(uint32_t forbidden, uint32_t known_filters);
void fw_fit_address_limit(void);

/* ---- loaded.c */
struct dl_phdr_info;
bool fw_module_holds(const struct dl_phdr_info *module, uintptr_t address);

/* ---- filters.c */
/* Before the program installs a seccomp filter, a struct sock_fprog. A vfork's child is not `own`:
 * it has no timers, but its parent goes without the calls too. */
void fw_obey_filter(uintptr_t program, bool own);

/* ---- ring_waits.c */
/* From a sample's handler: waits again, if the sample cut an io_uring's wait short. */
void fw_resume_ring_wait(int32_t tid, ucontext_t *interrupted);

/* ---- sample_signal.c */
/* The C library keeps this one for itself (SIGSETXID). So no program can handle, block or wait for
 * it, and debuggers pass it over. As a real-time signal it never merges with another. */
enum {
    FW_SAMPLE_SIGNAL = 33
};
/* `handle` returns false for a signal that is not a sample. */
bool fw_sample_signal_claim(bool (*handle)(const siginfo_t *info, void *context));
/* The C library installs its own handler with the first thread; this puts ours back in front. */
void fw_sample_signal_keep(void);
bool fw_sample_signal_is_blocked(void);
void fw_sample_signal_drop_pending(void);
void fw_sample_signal_unblock(void);

/* ---- signal_stack.c. All are about the calling thread. */
void fw_signal_stack_add(uint32_t slot, size_t thread_stack_bytes);
void fw_signal_stack_remove(void);
/* After the program may have changed it. Returns its size. */
size_t fw_signal_stack_review(void);
/* Whether the caller runs on the probe's own stack. */
bool fw_signal_stack_has_caller(void);
typedef int fw_context_switch(ucontext_t *from, const ucontext_t *to);
/* For such a caller: no signal comes onto that stack until its handler has returned. */
void fw_signal_stack_vacate(fw_context_switch *switch_to);
/* Turns the probe's own stack into "none", as the program expects to find. */
void fw_signal_stack_hide(stack_t *stack);
/* What is left below the caller; SIZE_MAX if the caller is not on the signal stack. */
size_t fw_signal_stack_left(void);
/* What a sample needs. */
size_t fw_sample_stack_bytes(void);
void fw_expect_largest_signal_frames(void);

/* ---- sampler.c */
/* Around whatever may change this thread's signal stack or block the signal. */
void fw_sampler_pause(void);
void fw_sampler_resume(void);
/* Before a switch of fibers, which may leave a handler's frames on the probe's signal stack. */
void fw_sampler_before_switch(fw_context_switch *switch_to);
/* Before a wait that a sample could cut short. fw_sampler_release must follow it. */
void fw_sampler_hold(void);
/* The same, if a sample may be pending that the wait's own mask would let in. */
void fw_sampler_hold_if_blocked(void);
void fw_sampler_release(void);
/* For good, in all threads. */
void fw_sampler_stop(enum fw_probe_lack reason);
/* After a change to the limit on pending signals, or to what a sample needs. */
void fw_sampler_fit(void);
void fw_sampler_enable(void);
void fw_sampler_after_fork(void);

#endif
