/* variables.h: some hand-written loaders keep their function pointers in exported variables that
 * have OpenGL's own names. The dynamic loader binds those to our functions, where the first
 * assignment would crash. */
#ifndef FW_PROBE_GL_VARIABLES_H
#define FW_PROBE_GL_VARIABLES_H

/* Binds them to the variables again, in the libraries loaded so far. Most later ones are seen to as
 * they start. For the rest, call this at each look-up; it is cheap until a library is loaded. */
__attribute__((visibility("hidden"))) void fw_gl_give_back_variables(void);

#endif
