#include "probe/gl/subjects.h"

#include "probe/gl/hooks.h"
#include "probe/subjects.h"

/* Shaders and programs share their names. */
static uint64_t object_of(const struct fw_gl_call *call, GLenum type, GLuint name)
{
    if (type == GL_SHADER || type == GL_SHADER_OBJECT_EXT || type == GL_PROGRAM_OBJECT_EXT)
        type = GL_PROGRAM;
    type = type == GL_BUFFER_OBJECT_EXT ? GL_BUFFER : type;
    return (uint64_t)(call->context->group + 1) << 48 | (uint64_t)(type & INT16_MAX) << 32 | name;
}

void fw_gl_about(struct fw_gl_call *call, GLenum type, GLuint name)
{
    call->about = name ? object_of(call, type, name) : 0;
}

void fw_gl_about_bound_texture(struct fw_gl_call *call, GLenum target)
{
    const struct fw_gl_bindings *bound = &call->context->bound;
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        target = GL_TEXTURE_CUBE_MAP;
    if (bound->unit < FW_GL_TEXTURE_UNITS && bound->textures[bound->unit].detail == target)
        fw_gl_about(call, GL_TEXTURE, bound->textures[bound->unit].name);
}

void fw_gl_made_mipmaps(struct fw_gl_call *call, GLuint texture)
{
    fw_gl_about(call, GL_TEXTURE, texture);
    fw_gl_ran(call);
}

void fw_gl_made_bound_mipmaps(struct fw_gl_call *call, GLenum target)
{
    fw_gl_about_bound_texture(call, target);
    fw_gl_ran(call);
}

void fw_gl_keep_label(const struct fw_gl_call *call, GLenum type, GLuint name, fw_name label)
{
    fw_probe_label(object_of(call, type, name), label);
}

/* A deleted one lives on while in use, so its label goes only when its name is given again. */
void fw_gl_made_program(struct fw_gl_call *call)
{
    uint64_t object = object_of(call, GL_PROGRAM, (GLuint)call->result);
    fw_probe_label(object, 0);
    fw_probe_label(object | FW_GL_SHADER_OF, 0);
    call->about = object;
}

void fw_gl_attaching(struct fw_gl_call *call, GLuint program, GLuint shader)
{
    fw_name label = fw_probe_label_of(object_of(call, GL_SHADER, shader));
    if (label)
        fw_probe_label(object_of(call, GL_PROGRAM, program) | FW_GL_SHADER_OF, label);
}

void fw_gl_deleting_textures(struct fw_gl_call *call, GLsizei count, uintptr_t textures)
{
    const GLuint *names = fw_gl_address(textures);
    for (GLsizei i = 0; names && i < count; i++)
        fw_gl_keep_label(call, GL_TEXTURE, names[i], 0);
    fw_gl_forget_bindings(call);
}
