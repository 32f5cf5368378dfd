/* first_draw.h: a shader that an OpenGL driver finishes compiling when it is first drawn with.
 * The Vulkan build has neither function. */
#ifndef FIRST_DRAW_H
#define FIRST_DRAW_H

__attribute__((weak)) void link_new_material(void);
__attribute__((weak)) void draw_new_material(void);

#endif
