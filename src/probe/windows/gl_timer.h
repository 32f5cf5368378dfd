/* gl_timer.h: tells the timer of OpenGL's calls, in each context that draws. */
#ifndef FW_PROBE_WINDOWS_GL_TIMER_H
#define FW_PROBE_WINDOWS_GL_TIMER_H

#include "probe/windows/hooks.h"

/* Gives a command a handler that does so, if it needs one. False if it then has none at all. */
bool fw_time_gl_command(const char *name, enum fw_call_kind kind, struct fw_hook *hook);

/* Inside a present, before and after it is forwarded. */
void fw_time_gl_swapping(int64_t now_ns);
void fw_time_gl_swapped(void);

void fw_time_gl_push(fw_name name);
void fw_time_gl_pop(void);

#endif
