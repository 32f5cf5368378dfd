#include "probe/gl/inspect/scratch.h"

/* Where an image of that format is attached, if it is the first of its kind. */
static GLenum attachment_for(const struct fw_gl_image *image)
{
    switch (image->format) {
    case GL_DEPTH_STENCIL:
    case GL_DEPTH24_STENCIL8:
    case GL_DEPTH32F_STENCIL8:
        return GL_DEPTH_STENCIL_ATTACHMENT;
    case GL_STENCIL_INDEX8:
        return GL_STENCIL_ATTACHMENT;
    default:
        return image->seen.flags & FW_PROBE_IMAGE_DEPTH ? GL_DEPTH_ATTACHMENT
                                                        : GL_COLOR_ATTACHMENT0;
    }
}

/* OpenGL ES takes these for a texture, but not for a renderbuffer. */
static GLenum sized(const struct fw_gl_inspection *it, GLenum format)
{
    if (!it->context->driver.embedded)
        return format;
    return format == GL_RGBA || format == GL_BGRA                           ? GL_RGBA8
           : format == GL_RGB                                               ? GL_RGB8
           : format == GL_DEPTH_COMPONENT || format == GL_DEPTH_COMPONENT32 ? GL_DEPTH_COMPONENT24
           : format == GL_DEPTH_STENCIL                                     ? GL_DEPTH24_STENCIL8
                                                                            : format;
}

static GLuint attach_like(const struct fw_gl_inspection *it, const struct fw_gl_image *model,
                          GLenum index)
{
    const struct fw_probe_image *seen = &model->seen;
    GLuint name = 0;
    if (!seen->id)
        return 0;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, seen->samples > 1 ? seen->samples : 0,
                                     sized(it, model->format), (GLsizei)seen->width,
                                     (GLsizei)seen->height);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment_for(model) + index, GL_RENDERBUFFER, name);
    return name;
}

GLuint fw_gl_framebuffer_like(const struct fw_gl_inspection *it,
                              const struct fw_gl_framebuffer *model)
{
    GLuint framebuffer = 0, bound = (GLuint)fw_gl_integer(GL_RENDERBUFFER_BINDING);
    if (!fw_gl_since(it, 30, 30) || (bound && !glIsRenderbuffer(bound)))
        return 0;
    GLuint images[FW_GL_COLOUR_TARGETS + 1];
    GLenum buffers[FW_GL_COLOUR_TARGETS] = {GL_NONE};
    GLsizei buffer_count = 1;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    for (GLenum i = 0; i < FW_GL_COLOUR_TARGETS; i++) {
        images[i] = attach_like(it, &model->colours[i], i);
        buffers[i] = images[i] ? GL_COLOR_ATTACHMENT0 + i : GL_NONE;
        buffer_count = images[i] ? (GLsizei)i + 1 : buffer_count;
    }
    images[FW_GL_COLOUR_TARGETS] = attach_like(it, &model->depth, 0);
    glDrawBuffers(buffer_count, buffers);
    glReadBuffer(buffers[0]);
    bool complete = glCheckFramebufferStatus(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
    /* Deleted while their framebuffer is not bound, they stay attached and free their names. */
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glBindRenderbuffer(GL_RENDERBUFFER, bound);
    glDeleteRenderbuffers(FW_GL_COLOUR_TARGETS + 1, images);
    if (!complete)
        glDeleteFramebuffers(1, &framebuffer);
    return complete ? framebuffer : 0;
}
