/* draws.h: the inline part of a draw. The rest is in draws.c. */
#ifndef FW_PROBE_GL_DRAWS_H
#define FW_PROBE_GL_DRAWS_H

#include "probe/gl/bindings.h"

FW_GL_INLINE uint32_t fw_gl_variant(const struct fw_gl_context *context)
{
    uint32_t state = context->switches + (context->switches & FW_GL_BLENDS ? context->blend : 0);
    return ((context->program_hash ^ state) * 0x85EBCA6BU >> 14) % FW_GL_VARIANT_BITS;
}

FW_GL_INLINE bool fw_gl_variant_seen(const struct fw_gl_context *context, uint32_t variant)
{
    return context->variants_seen[variant / 8] >> variant % 8 & 1;
}

FW_GL_INLINE struct fw_gl_draw_site *fw_gl_draw_site(struct fw_gl_context *context, uintptr_t key)
{
    return &context->sites[((uint32_t)key * 0x9E3779B1U >> 26) % FW_GL_DRAW_SITES];
}

/* Returns false, having changed nothing, if the draw needs fw_gl_drawing. */
FW_GL_INLINE bool fw_gl_note_routine_draw(struct fw_gl_context *context,
                                          struct fw_probe_caller caller)
{
    uintptr_t key = fw_gl_site_key(caller);
    if (!FW_UNLIKELY(key != context->last_site)) {
        context->works++;
        return true;
    }
    const struct fw_gl_draw_site *site = fw_gl_draw_site(context, key);
    if (site->key != key || site->interval != context->interval ||
        !fw_gl_variant_seen(context, fw_gl_variant(context)))
        return false;
    fw_gl_context_worked(context, &site->link);
    context->last_site = key;
    return true;
}

FW_GL_INLINE void fw_gl_note_draw_size(const struct fw_gl_call *call, uint32_t vertices,
                                       uint32_t instances)
{
    if ((uint64_t)vertices * instances <= FW_FEW_VERTICES)
        fw_probe_wasteful(call->function);
}

FW_GL_INLINE void fw_gl_note_primitive(const struct fw_gl_call *call, bool begins)
{
    call->context->in_primitive = begins;
}

FW_GL_INLINE void fw_gl_note_list(const struct fw_gl_call *call, bool begins)
{
    call->context->in_list = begins;
    call->context->in_primitive = false;
}

#endif
