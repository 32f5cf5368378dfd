/* bindings.h: follows what is bound, to count redundant binds and to know what each draw uses.
 * These run on cheap calls, and so call nothing. */
#ifndef FW_PROBE_GL_BINDINGS_H
#define FW_PROBE_GL_BINDINGS_H

#include "probe/gl/objects.h"

#pragma GCC visibility push(hidden)

#define FW_GL_INLINE static inline __attribute__((always_inline))

enum {
    FW_GL_PROGRAM_SLOTS = 1 << 14
};

/* How often each program name has been linked. */
extern uint8_t fw_gl_links[FW_GL_PROGRAM_SLOTS];

/* Returns whether the bind changes anything. */
FW_GL_INLINE bool fw_gl_rebind(const struct fw_gl_call *call, GLuint *bound, GLuint name)
{
    if (*bound == name) {
        fw_probe_wasteful(call->function);
        return false;
    }
    *bound = name;
    return true;
}

FW_GL_INLINE void fw_gl_hash_program(struct fw_gl_context *context)
{
    GLuint program = context->bound.program;
    uint32_t links = fw_gl_links[program % FW_GL_PROGRAM_SLOTS];
    context->program_hash = (program ^ links << 24) * 0x9E3779B1U + context->bound.pipeline * 40503;
    context->last_site = 0;
}

FW_GL_INLINE void fw_gl_note_program(const struct fw_gl_call *call, GLuint program)
{
    if (fw_gl_rebind(call, &call->context->bound.program, program))
        fw_gl_hash_program(call->context);
}

FW_GL_INLINE void fw_gl_note_pipeline(const struct fw_gl_call *call, GLuint pipeline)
{
    if (fw_gl_rebind(call, &call->context->bound.pipeline, pipeline))
        fw_gl_hash_program(call->context);
}

enum fw_gl_switch {
    FW_GL_OFFSCREEN = 1 << 0,
    FW_GL_BLENDS = 1 << 1,
    FW_GL_TESTS_DEPTH = 1 << 2,
    FW_GL_TESTS_STENCIL = 1 << 3,
    FW_GL_TESTS_ALPHA = 1 << 4,
};

FW_GL_INLINE void fw_gl_note_switch(const struct fw_gl_call *call, GLenum capability, bool on)
{
    uint32_t bit = (capability == GL_BLEND) * FW_GL_BLENDS |
                   (capability == GL_DEPTH_TEST) * FW_GL_TESTS_DEPTH |
                   (capability == GL_STENCIL_TEST) * FW_GL_TESTS_STENCIL |
                   (capability == GL_ALPHA_TEST) * FW_GL_TESTS_ALPHA;
    call->context->switches = on ? call->context->switches | bit : call->context->switches & ~bit;
    if (bit)
        call->context->last_site = 0;
}

FW_GL_INLINE void fw_gl_note_blend(const struct fw_gl_call *call, GLenum source, GLenum target)
{
    call->context->blend = source << 8 ^ target << 20;
    call->context->last_site = 0;
}

/* The factor gives each of the 16 buffer targets a place of its own. */
FW_GL_INLINE GLuint *fw_gl_bound_buffer(struct fw_gl_context *context, GLenum target)
{
    return &context->bound.buffers[(target * 0xBE6521CDU) >> 27];
}

void fw_gl_about_bound_buffer(struct fw_gl_call *call, GLenum target);

FW_GL_INLINE void fw_gl_note_vertex_source(const struct fw_gl_call *call, GLuint buffer)
{
    struct fw_gl_context *context = call->context;
    fw_gl_object(context, FW_GL_BUFFER, buffer)->extra = context->bound.vertex_array.name + 1;
}

FW_GL_INLINE void fw_gl_note_vertex_pointer(const struct fw_gl_call *call)
{
    fw_gl_note_vertex_source(call, *fw_gl_bound_buffer(call->context, GL_ARRAY_BUFFER));
}

FW_GL_INLINE void fw_gl_note_buffer(const struct fw_gl_call *call, GLenum target, GLuint buffer)
{
    if (fw_gl_rebind(call, fw_gl_bound_buffer(call->context, target), buffer) &&
        FW_UNLIKELY(target == GL_ELEMENT_ARRAY_BUFFER))
        fw_gl_note_vertex_source(call, buffer);
}

/* Storage stays bound through later draws, but it is a dispatch that usually writes it. */
FW_GL_INLINE const struct fw_probe_link *
fw_gl_user_of(const struct fw_gl_context *context, int target, const struct fw_gl_binding *binding)
{
    bool dispatched = (int32_t)(context->works_at_dispatch - binding->works) > 0;
    return dispatched && (target == FW_GL_STORAGE || target == FW_GL_ATOMICS)
               ? &context->last_dispatch
               : context->last_work;
}

/* Returns whether the bind changes anything. `user` is the work that used what was bound. */
FW_GL_INLINE bool fw_gl_replace(struct fw_gl_context *context, struct fw_gl_binding *binding,
                                enum fw_gl_object_type type, const struct fw_probe_link *user,
                                GLuint name, uint32_t detail)
{
    if (binding->name == name && binding->detail == detail)
        return false;
    if (binding->works != context->works)
        fw_gl_object_used(context, type, binding->name, user);
    *binding = (struct fw_gl_binding){name, detail, context->works};
    return true;
}

FW_GL_INLINE void fw_gl_note_indexed_buffer(const struct fw_gl_call *call, GLenum target,
                                            GLuint index, GLuint buffer, uint32_t offset,
                                            uint32_t size)
{
    struct fw_gl_context *context = call->context;
    *fw_gl_bound_buffer(context, target) = buffer;
    if (index >= FW_GL_BUFFER_INDICES)
        return;
    int row = target == GL_UNIFORM_BUFFER          ? FW_GL_UNIFORMS
              : target == GL_SHADER_STORAGE_BUFFER ? FW_GL_STORAGE
              : target == GL_ATOMIC_COUNTER_BUFFER ? FW_GL_ATOMICS
                                                   : FW_GL_FEEDBACK;
    struct fw_gl_binding *binding = &context->bound.indexed[row][index];
    /* Feedback bindings belong to an object that is not followed. */
    if (!fw_gl_replace(context, binding, FW_GL_BUFFER, fw_gl_user_of(context, row, binding), buffer,
                       offset + size * 0x9E3779B1U) &&
        row != FW_GL_FEEDBACK)
        fw_probe_wasteful(call->function);
}

FW_GL_INLINE void fw_gl_note_vertex_array(const struct fw_gl_call *call, GLuint array)
{
    struct fw_gl_context *context = call->context;
    if (fw_gl_replace(context, &context->bound.vertex_array, FW_GL_VERTEX_ARRAY, context->last_work,
                      array, 0))
        *fw_gl_bound_buffer(context, GL_ELEMENT_ARRAY_BUFFER) = FW_GL_UNKNOWN;
    else
        fw_probe_wasteful(call->function);
}

FW_GL_INLINE void fw_gl_note_texture_unit(const struct fw_gl_call *call, GLenum unit)
{
    call->context->bound.unit = unit - GL_TEXTURE0;
}

/* Of a unit's targets, only the one bound last is followed. */
FW_GL_INLINE void fw_gl_bind_texture(const struct fw_gl_call *call, uint32_t unit, GLenum target,
                                     GLuint texture)
{
    struct fw_gl_context *context = call->context;
    if (unit < FW_GL_TEXTURE_UNITS &&
        !fw_gl_replace(context, &context->bound.textures[unit], FW_GL_TEXTURE, context->last_work,
                       texture, target))
        fw_probe_wasteful(call->function);
}

FW_GL_INLINE void fw_gl_note_texture(const struct fw_gl_call *call, GLenum target, GLuint texture)
{
    fw_gl_bind_texture(call, call->context->bound.unit, target, texture);
}

FW_GL_INLINE void fw_gl_note_unit_texture(const struct fw_gl_call *call, GLuint unit,
                                          GLuint texture)
{
    fw_gl_bind_texture(call, unit, 0, texture);
}

FW_GL_INLINE void fw_gl_note_sampler(const struct fw_gl_call *call, GLuint unit, GLuint sampler)
{
    if (unit < FW_GL_TEXTURE_UNITS)
        fw_gl_rebind(call, &call->context->bound.samplers[unit], sampler);
}

#pragma GCC visibility pop

#endif
