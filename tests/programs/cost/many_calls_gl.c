#include "gfx_gl.h"
#include "many_calls.h"

void draw_objects(struct gfx *gfx, int count)
{
    for (int i = 0; i < count; i++) {
        glBindBuffer(GL_ARRAY_BUFFER, i % 2 ? gfx->upload_buffer : 0);
        glUniform1i(0, 1);
        glLineWidth(1);
        glDepthMask(GL_TRUE);
        glDrawArrays(GL_TRIANGLES, 4, 3); /* These vertices lie outside the window. */
    }
}
