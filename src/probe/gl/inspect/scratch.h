/* scratch.h: framebuffers of the probe's own. Call these among own calls. */
#ifndef FW_PROBE_GL_INSPECT_SCRATCH_H
#define FW_PROBE_GL_INSPECT_SCRATCH_H

#include "probe/gl/inspect/inspection.h"

#pragma GCC visibility push(hidden)

/* Makes one with the same sizes, formats and samples, which owns its images. Returns 0 if the
 * driver will not. Leaves any framebuffer bound. */
GLuint fw_gl_framebuffer_like(const struct fw_gl_inspection *it,
                              const struct fw_gl_framebuffer *model);

#pragma GCC visibility pop

#endif
