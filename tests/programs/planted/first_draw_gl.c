#include "first_draw.h"

#include "common.h"
#include "gfx_gl.h"
#include "work.h"

#include <stdio.h>

enum {
    most_materials = 256
};

static GLuint materials[most_materials];
static int material_count;

void link_new_material(void)
{
    char source[512];
    snprintf(source, sizeof source,
             "#version 430\nout vec4 c;\n"
             "void main() { c = sin(gl_FragCoord * %u.0); c = cos(c * 3.0) + sin(c.yzwx); }\n",
             gfx_unique_number());
    materials[material_count++] = gfx_gl_program(source);
}

void draw_new_material(void)
{
    glUseProgram(materials[--material_count]);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    STAY_ON_STACK();
}
