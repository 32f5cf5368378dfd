/* driver.h: the few functions that the probe itself calls, and what the context can do. None of
 * this raises a GL error. */
#ifndef FW_PROBE_GL_DRIVER_H
#define FW_PROBE_GL_DRIVER_H

#include <GL/gl.h>
#include <stdbool.h>

#pragma GCC visibility push(hidden)

struct fw_gl_driver {
    void *(*current_context)(void);
    const GLubyte *(*get_string)(GLenum name);
    PFNGLGETSTRINGIPROC get_string_at;
    void (*get_integers)(GLenum name, GLint *values);
    void (*flush)(void);
    PFNGLGETINTEGER64VPROC get_integers64;
    PFNGLGENQUERIESPROC generate_queries;
    PFNGLDELETEQUERIESPROC delete_queries;
    PFNGLQUERYCOUNTERPROC query_counter;
    PFNGLGETQUERYOBJECTUIVPROC query_status;
    PFNGLGETQUERYOBJECTUI64VPROC query_result;
    PFNGLBINDBUFFERPROC bind_buffer;
    PFNGLISBUFFERPROC is_buffer;

    bool embedded;
    int version;    /* 46 for 4.6; 0 if the context could not be read. */
    int timer_bits; /* 0 without timestamps. */
    bool has_query_buffers;
    bool software;
    /* llvmpipe, also beneath zink: it runs a whole batch tile by tile, so only a timestamp at a
     * batch's end means anything, and it shares the CPU's clock. */
    bool tiled;
    bool zink;
};

/* Call with the context just made current by `make_current`, the driver's own function. */
void fw_gl_driver_load(struct fw_gl_driver *driver, const void *make_current, bool egl);
/* Tells the recorder about the current context. */
void fw_gl_driver_report(const struct fw_gl_driver *driver);

#pragma GCC visibility pop

#endif
