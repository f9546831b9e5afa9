#version 460
// The caller's flat triangles, such as a user interface's.
#include "post/canvas.glsl"

layout(location = 0) out vec2 texel;
layout(location = 1) out vec4 color;
layout(location = 2) flat out vec4 clip;

void main() {
    uint first = gl_VertexIndex / 3 * 3;
    uint corner = gl_VertexIndex % 3;
    // They may be wound either way, and the pipeline culls one.
    vec2 origin = pass.vertices.at[first].position;
    float area = cross2(pass.vertices.at[first + 1].position - origin, pass.vertices.at[first + 2].position - origin);
    CanvasVertex vertex = pass.vertices.at[first + (area > 0.0 ? 2 - corner : corner)];
    gl_Position = vec4(vertex.position / vec2(pass.output_size) * 2.0 - 1.0, 0.0, 1.0);
    texel = vertex.texel;
    color = unpackUnorm4x8(vertex.color);
    clip = vertex.clip;
}
