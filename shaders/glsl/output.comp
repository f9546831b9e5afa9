#version 460
// Scales the picture to the size that was asked for, and lays the canvas over it.
#include "common.glsl"
#include "bilinear.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
#ifdef CANVAS
layout(set = 2, binding = 1) uniform sampler2D canvas;
#endif

void main() {
    uvec2 at = gl_GlobalInvocationID.xy, size = frame.look.output_size;
    if (any(greaterThanEqual(at, size))) return;
    vec4 color = bilinear(In_uint(frame.color), frame.view.size, (vec2(at) + 0.5) * vec2(frame.view.size) / vec2(size));
#ifdef CANVAS
    vec4 over = texelFetch(canvas, ivec2(at), 0);
    color.rgb = color.rgb * (1.0 - over.a) + (frame_has(OUTPUT_BGRA) ? over.bgr : over.rgb);
#endif
    frame.look.output_pixels.at[at.y * size.x + at.x] = packUnorm4x8(color);
}
