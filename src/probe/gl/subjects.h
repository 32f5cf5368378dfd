/* subjects.h: hooks that note which object a call is about, and keep the objects' labels. */
#ifndef FW_PROBE_GL_SUBJECTS_H
#define FW_PROBE_GL_SUBJECTS_H

#include "probe/gl/context.h"

#pragma GCC visibility push(hidden)

/* `type` is as glObjectLabel takes it. */
void fw_gl_about(struct fw_gl_call *call, GLenum type, GLuint name);
void fw_gl_about_bound_texture(struct fw_gl_call *call, GLenum target);
void fw_gl_made_mipmaps(struct fw_gl_call *call, GLuint texture);
void fw_gl_made_bound_mipmaps(struct fw_gl_call *call, GLenum target);

void fw_gl_keep_label(const struct fw_gl_call *call, GLenum type, GLuint name, fw_name label);
void fw_gl_made_program(struct fw_gl_call *call);
void fw_gl_attaching(struct fw_gl_call *call, GLuint program, GLuint shader);
void fw_gl_deleting_textures(struct fw_gl_call *call, GLsizei count, uintptr_t textures);

#pragma GCC visibility pop

#endif
