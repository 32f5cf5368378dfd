/* many_calls.h: the part of many_calls.c that differs between the APIs. */
#ifndef MANY_CALLS_H
#define MANY_CALLS_H

#include "gfx.h"

/* Five calls for each object: a bind, three changes of state and a draw that covers no pixel. */
void draw_objects(struct gfx *gfx, int count);

#endif
