/* driver.h: the few functions that the probe itself calls, and what the context can do. None of
 * this raises a GL error. */
#ifndef FW_PROBE_GL_DRIVER_H
#define FW_PROBE_GL_DRIVER_H

#ifdef _WIN32
#include <windows.h>
#endif

#include <GL/gl.h>
#include <GL/glext.h>

#include "probe/timer/timer.h"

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
    bool keeps_work_at_release; /* The program has asked for no flush then. */
    bool software;
    enum fw_stamping stamping;
};

typedef void *fw_gl_get_proc_address(const char *name);
/* Call with the context current, and `current_context` set. */
void fw_gl_driver_load(struct fw_gl_driver *driver, fw_gl_get_proc_address *find);
/* Tells the recorder about the current context. */
void fw_gl_driver_report(const struct fw_gl_driver *driver);
bool fw_gl_driver_has(const struct fw_gl_driver *driver, const char *name);

/* Around the reading of a query, whose address a bound buffer would take as an offset. If the first
 * returns false, read nothing. */
bool fw_gl_driver_unbind_query_buffer(const struct fw_gl_driver *driver, GLint *buffer);
void fw_gl_driver_rebind_query_buffer(const struct fw_gl_driver *driver, GLint buffer);

struct fw_gl_size {
    unsigned width, height;
};

/* Stands for the drawable's size. Zero unless it starts in the corner. */
struct fw_gl_size fw_gl_driver_viewport(const struct fw_gl_driver *driver);

#pragma GCC visibility pop

#endif
