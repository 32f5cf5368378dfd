#version 450

// Slow to compile. The constant makes each pipeline new to the driver's caches.
layout(constant_id = 0) const uint unique = 1;
layout(location = 0) out vec4 colour;

#define TIMES_4(x) x x x x

void main()
{
    vec4 v = gl_FragCoord * float(unique);
    TIMES_4(TIMES_4(TIMES_4(TIMES_4(v = sin(v.yzwx) * 1.5 + v;))))
    colour = v;
}
