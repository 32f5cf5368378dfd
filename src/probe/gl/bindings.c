#include "probe/gl/bindings.h"

#include "probe/gl/hooks.h"
#include "probe/gl/subjects.h"

uint8_t fw_gl_links[FW_GL_PROGRAM_SLOTS];

void fw_gl_linked(struct fw_gl_call *call, GLuint program)
{
    fw_gl_about(call, GL_PROGRAM, program);
    fw_gl_links[program % FW_GL_PROGRAM_SLOTS]++;
    fw_gl_hash_program(call->context);
}

static void draw_to(struct fw_gl_context *context, GLuint framebuffer)
{
    context->bound.draw_framebuffer = framebuffer;
    context->switches = (context->switches & ~(uint32_t)FW_GL_OFFSCREEN) | (framebuffer != 0);
    context->last_site = 0;
    fw_timer_retarget(&context->timer);
}

void fw_gl_binding_framebuffer(struct fw_gl_call *call, GLenum target, GLuint framebuffer)
{
    struct fw_gl_context *context = call->context;
    struct fw_gl_bindings *bound = &context->bound;
    bool draws = target != GL_READ_FRAMEBUFFER && bound->draw_framebuffer != framebuffer;
    bool reads = target != GL_DRAW_FRAMEBUFFER && bound->read_framebuffer != framebuffer;
    if (!draws && !reads)
        fw_probe_wasteful(call->function);
    if (reads)
        bound->read_framebuffer = framebuffer;
    if (draws)
        draw_to(context, framebuffer);
}

/* Deleting the one that is bound binds the default. Its name goes to another, without its label. */
void fw_gl_deleting_framebuffers(struct fw_gl_call *call, GLsizei count, uintptr_t framebuffers)
{
    struct fw_gl_context *context = call->context;
    const GLuint *names = fw_gl_address(framebuffers);
    for (GLsizei i = 0; names && i < count; i++) {
        fw_gl_object(context, FW_GL_FRAMEBUFFER, names[i])->extra = 0;
        if (names[i] == context->bound.read_framebuffer)
            context->bound.read_framebuffer = 0;
        if (names[i] && names[i] == context->bound.draw_framebuffer)
            draw_to(context, 0);
    }
}

/* Names are given out again, so the same name may be bound next with effect. */
void fw_gl_forget_bindings(struct fw_gl_call *call)
{
    struct fw_gl_bindings *bound = &call->context->bound;
    bound->vertex_array.detail = FW_GL_UNKNOWN;
    for (int i = 0; i < FW_GL_TEXTURE_UNITS; i++)
        bound->samplers[i] = bound->textures[i].detail = FW_GL_UNKNOWN;
    for (int target = 0; target < FW_GL_INDEXED_TARGETS; target++)
        for (int i = 0; i < FW_GL_BUFFER_INDICES; i++)
            bound->indexed[target][i].detail = FW_GL_UNKNOWN;
}

static void unbind_buffer(struct fw_gl_bindings *bound, GLuint buffer)
{
    for (int i = 0; i < FW_GL_BUFFER_TARGETS; i++)
        if (bound->buffers[i] == buffer)
            bound->buffers[i] = 0;
    for (int target = 0; target < FW_GL_INDEXED_TARGETS; target++)
        for (int i = 0; i < FW_GL_BUFFER_INDICES; i++)
            if (bound->indexed[target][i].name == buffer)
                bound->indexed[target][i].name = 0;
}

void fw_gl_deleting_buffers(struct fw_gl_call *call, GLsizei count, uintptr_t buffers)
{
    const GLuint *names = fw_gl_address(buffers);
    for (GLsizei i = 0; names && i < count; i++) {
        unbind_buffer(&call->context->bound, names[i]);
        fw_gl_keep_label(call, GL_BUFFER, names[i], 0);
        struct fw_gl_object *object = fw_gl_object(call->context, FW_GL_BUFFER, names[i]);
        *object = (struct fw_gl_object){.key = object->key};
    }
}

void fw_gl_about_bound_buffer(struct fw_gl_call *call, GLenum target)
{
    fw_gl_about(call, GL_BUFFER, *fw_gl_bound_buffer(call->context, target));
}
