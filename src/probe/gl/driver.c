#include "probe/gl/driver.h"

#include <stdio.h>
#include <string.h>

static const char *text_of(const struct fw_gl_driver *driver, GLenum name)
{
    const char *text = (const char *)driver->get_string(name);
    return text ? text : "";
}

/* From "4.5 (Core Profile) Mesa" or "OpenGL ES 3.2 Mesa". */
static int parse_version(const char *text)
{
    text += strcspn(text, "0123456789");
    if (!text[0] || text[1] != '.' || text[2] < '0' || text[2] > '9')
        return 0;
    return (text[0] - '0') * 10 + text[2] - '0';
}

bool fw_gl_driver_has(const struct fw_gl_driver *driver, const char *name)
{
    if (driver->version < 30 || driver->embedded) {
        const char *list = text_of(driver, GL_EXTENSIONS);
        size_t length = strlen(name);
        for (const char *at = strstr(list, name); at; at = strstr(at + length, name))
            if (at[length] == ' ' || at[length] == '\0')
                return true;
        return false;
    }
    GLint count = 0;
    driver->get_integers(GL_NUM_EXTENSIONS, &count);
    for (GLint i = 0; driver->get_string_at && i < count; i++) {
        const char *listed = (const char *)driver->get_string_at(GL_EXTENSIONS, (GLuint)i);
        if (listed && strcmp(listed, name) == 0)
            return true;
    }
    return false;
}

/* GetProcAddress answers for functions that the context lacks, so ask the context first. */
static void load_timer(struct fw_gl_driver *driver, fw_gl_get_proc_address *find)
{
    bool es = driver->embedded;
    if (es ? !fw_gl_driver_has(driver, "GL_EXT_disjoint_timer_query")
           : driver->version < 33 && !fw_gl_driver_has(driver, "GL_ARB_timer_query"))
        return;
    PFNGLGETQUERYIVPROC get_query = find(es ? "glGetQueryivEXT" : "glGetQueryiv");
    driver->generate_queries = find(es ? "glGenQueriesEXT" : "glGenQueries");
    driver->delete_queries = find(es ? "glDeleteQueriesEXT" : "glDeleteQueries");
    driver->query_counter = find(es ? "glQueryCounterEXT" : "glQueryCounter");
    driver->query_status = find(es ? "glGetQueryObjectuivEXT" : "glGetQueryObjectuiv");
    driver->query_result = find(es ? "glGetQueryObjectui64vEXT" : "glGetQueryObjectui64v");
    /* OpenGL ES 2 has no sure way to read the GPU's clock. */
    driver->get_integers64 = es && driver->version < 30 ? NULL : find("glGetInteger64v");
    driver->flush = find("glFlush");
    driver->bind_buffer = find("glBindBuffer");
    driver->is_buffer = find("glIsBuffer");
    if (get_query && driver->generate_queries && driver->delete_queries && driver->query_counter &&
        driver->query_status && driver->query_result && driver->get_integers64 && driver->flush &&
        driver->bind_buffer && driver->is_buffer)
        get_query(GL_TIMESTAMP, GL_QUERY_COUNTER_BITS, &driver->timer_bits);
}

void fw_gl_driver_load(struct fw_gl_driver *driver, fw_gl_get_proc_address *find)
{
    driver->get_string = find("glGetString");
    driver->get_string_at = find("glGetStringi");
    driver->get_integers = find("glGetIntegerv");
    if (!driver->current_context || !driver->get_string || !driver->get_integers)
        return;
    const char *version = text_of(driver, GL_VERSION);
    driver->version = parse_version(version);
    if (!driver->version)
        return;
    const char *renderer = text_of(driver, GL_RENDERER);
    driver->embedded = strstr(version, "OpenGL ES");
    if (strncmp(renderer, "llvmpipe", strlen("llvmpipe")) == 0)
        driver->stamping = FW_STAMP_AND_FLUSH;
    else if (strstr(renderer, "zink") && strstr(renderer, "llvmpipe"))
        driver->stamping = FW_STAMP_TWICE;
    driver->software = driver->stamping != FW_STAMP_PLAINLY || strstr(renderer, "softpipe") ||
                       strstr(renderer, "SwiftShader");
    driver->has_query_buffers =
        !driver->embedded &&
        (driver->version >= 44 || fw_gl_driver_has(driver, "GL_ARB_query_buffer_object") ||
         fw_gl_driver_has(driver, "GL_AMD_query_buffer_object"));
    GLint release = GL_CONTEXT_RELEASE_BEHAVIOR_FLUSH;
    if (fw_gl_driver_has(driver, "GL_KHR_context_flush_control"))
        driver->get_integers(GL_CONTEXT_RELEASE_BEHAVIOR, &release);
    driver->keeps_work_at_release = release == GL_NONE;
    load_timer(driver, find);
}

void fw_gl_driver_report(const struct fw_gl_driver *driver)
{
    if (!driver->version)
        return;
    fw_probe_fact(FW_PROBE_FACT_API, driver->embedded ? "OpenGL ES" : "OpenGL");
    fw_probe_fact(FW_PROBE_FACT_GPU, text_of(driver, GL_RENDERER));
    fw_probe_fact(FW_PROBE_FACT_DRIVER, text_of(driver, GL_VERSION));
    if (driver->software)
        fw_probe_fact(FW_PROBE_FACT_SOFTWARE_GPU, "yes");

    GLint flags = 0;
    if (driver->version >= (driver->embedded ? 32 : 30))
        driver->get_integers(GL_CONTEXT_FLAGS, &flags);
    if (flags & GL_CONTEXT_FLAG_DEBUG_BIT)
        fw_probe_fact(FW_PROBE_FACT_DEBUG_CONTEXT, "yes");

    char size[32];
    struct fw_gl_size viewport = fw_gl_driver_viewport(driver);
    snprintf(size, sizeof size, "%ux%u", viewport.width, viewport.height);
    if (viewport.width)
        fw_probe_fact(FW_PROBE_FACT_RESOLUTION, size);
}

/* Asking the window system would cost a round trip, and can raise an X error. */
struct fw_gl_size fw_gl_driver_viewport(const struct fw_gl_driver *driver)
{
    GLint box[4] = {0};
    driver->get_integers(GL_VIEWPORT, box);
    if (box[0] || box[1] || box[2] <= 0 || box[3] <= 0)
        return (struct fw_gl_size){0};
    return (struct fw_gl_size){(unsigned)box[2], (unsigned)box[3]};
}

/* A buffer that another context has deleted could not be bound again. */
bool fw_gl_driver_unbind_query_buffer(const struct fw_gl_driver *driver, GLint *buffer)
{
    *buffer = 0;
    if (driver->has_query_buffers)
        driver->get_integers(GL_QUERY_BUFFER_BINDING, buffer);
    if (*buffer && !driver->is_buffer((GLuint)*buffer))
        return false;
    if (*buffer)
        driver->bind_buffer(GL_QUERY_BUFFER, 0);
    return true;
}

void fw_gl_driver_rebind_query_buffer(const struct fw_gl_driver *driver, GLint buffer)
{
    if (buffer)
        driver->bind_buffer(GL_QUERY_BUFFER, (GLuint)buffer);
}
