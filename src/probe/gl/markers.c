/* markers.c: hooks for the names that the program gives to its work. */
#include <string.h>

#include "probe/gl/commands.h"
#include "probe/gl/hooks.h"
#include "probe/gl/objects.h"
#include "probe/gl/subjects.h"
#include "probe/subjects.h"

/* KHR_debug marks a terminated string by a negative length, and the EXT extensions by 0. */
static size_t length_of(const struct fw_gl_call *call, GLsizei length)
{
    if (length == 0 && !strstr(fw_gl_command_name(call->function - FW_GL_FIRST), "EXT"))
        return 0;
    return length > 0 ? (size_t)length : SIZE_MAX;
}

static fw_name name_of(const struct fw_gl_call *call, GLsizei length, uintptr_t text)
{
    return fw_probe_name_sized(fw_gl_address(text), length_of(call, length));
}

void fw_gl_pushed_marker(struct fw_gl_call *call, GLsizei length, uintptr_t text)
{
    fw_name name = name_of(call, length, text);
    fw_timer_push(&call->context->timer, name);
    fw_gl_stop_meter(call);
    fw_probe_marker_push(name);
}

void fw_gl_popping_marker(struct fw_gl_call *call)
{
    fw_probe_marker_pop();
    fw_gl_count(call);
    fw_timer_pop(&call->context->timer);
}

void fw_gl_labelled(struct fw_gl_call *call, GLenum type, GLuint name, GLsizei length,
                    uintptr_t text)
{
    if (type == GL_FRAMEBUFFER)
        fw_gl_object(call->context, FW_GL_FRAMEBUFFER, name)->extra = name_of(call, length, text);
    else
        fw_gl_keep_label(call, type, name,
                         fw_probe_subject_name(fw_gl_address(text), length_of(call, length)));
}
