/* timer.h: a context's timer, whose stamps are OpenGL's timestamp queries. */
#ifndef FW_PROBE_GL_TIMER_H
#define FW_PROBE_GL_TIMER_H

#include "probe/gl/context.h"

#pragma GCC visibility push(hidden)

/* Before any other use, once the context's driver is loaded. */
void fw_gl_timer_start(struct fw_gl_context *context);

/* These three read what is finished: after a present; after a flush, in case no present comes; and
 * before the context stops being current. */
void fw_gl_timer_end_frame(struct fw_gl_context *context);
void fw_gl_timer_catch_up(struct fw_gl_context *context);
void fw_gl_timer_leave(struct fw_gl_context *context);

/* Before the program uses or deletes a query name, which it need not have generated. */
void fw_gl_timer_yield(struct fw_gl_context *context, GLuint query);

#pragma GCC visibility pop

#endif
