#version 460
// The caller's flat triangles, such as a user interface's.
#include "common.glsl"

layout(location = 0) out vec2 texel;
layout(location = 1) out vec4 color;
layout(location = 2) flat out vec4 clip;

void main() {
    // They may be wound either way, and the pipeline culls one.
    uint first = gl_VertexIndex / 3 * 3, corner = gl_VertexIndex % 3;
    vec2 origin = frame.look.canvas_vertices.at[first].position;
    bool turned = cross2(frame.look.canvas_vertices.at[first + 1].position - origin, frame.look.canvas_vertices.at[first + 2].position - origin) > 0.0;
    CanvasVertex vertex = frame.look.canvas_vertices.at[first + (turned ? 2 - corner : corner)];
    gl_Position = vec4(vertex.position / vec2(frame.look.output_size) * 2.0 - 1.0, 0.0, 1.0);
    texel = vertex.texel;
    color = unpackUnorm4x8(vertex.color);
    clip = vertex.clip;
}
