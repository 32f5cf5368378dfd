/* commands.h: the generated table of OpenGL, GLX and EGL commands, in order of name. */
#ifndef FW_PROBE_GL_COMMANDS_H
#define FW_PROBE_GL_COMMANDS_H

#include "probe/probe.h"

#pragma GCC visibility push(hidden)

/* Its index, or -1. Calls nothing in libc, so it is safe before sanitizers are ready. */
int fw_gl_command_find(const char *name);
const char *fw_gl_command_name(uint32_t command);
enum fw_call_kind fw_gl_command_kind(uint32_t command);

/* The entry point that programs call. */
void *fw_gl_wrapper(uint32_t slot);

#pragma GCC visibility pop

#endif
