#version 450

layout(local_size_x = 64) in;
layout(push_constant) uniform Push { int load; };
layout(binding = 0) buffer Values { float values[]; };

void main()
{
    float x = float(gl_GlobalInvocationID.x);
    for (int i = 0; i < load; i++)
        x = sin(x) + 0.7;
    values[gl_GlobalInvocationID.x] = x;
}
