#version 450

layout(push_constant) uniform Push { int load; };
layout(location = 0) out vec4 colour;

void main()
{
    float x = gl_FragCoord.x * 0.01 + gl_FragCoord.y * 0.02;
    for (int i = 0; i < load; i++)
        x = sin(x) + 0.7;
    colour = vec4(fract(x), 0.3, 0.5, 1);
}
