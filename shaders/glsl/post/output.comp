#version 460
// Scales the picture to the size that was asked for, and lays the canvas over it.
#include "common/prelude.glsl"

#pragma variant HAS_CANVAS

struct Parameters {
    In_uint picture;
    uvec2 picture_size;
    ColorTarget scaled;
    uvec2 size;
};

#include "common/pass.glsl"
#include "common/bilinear.glsl"
#include "common/grid.glsl"

#ifdef HAS_CANVAS
layout(set = 2, binding = 0) uniform sampler2D canvas;
#endif

void main() {
    uvec2 at = uvec2(grid_place());
    if (any(greaterThanEqual(at, pass.size))) return;
    vec2 place = (vec2(at) + 0.5) * vec2(pass.picture_size) / vec2(pass.size);
    vec4 color = bilinear(pass.picture, pass.picture_size, place);
#ifdef HAS_CANVAS
    vec4 over = texelFetch(canvas, ivec2(at), 0);
    color.rgb = color.rgb * (1.0 - over.a) + (pass.scaled.bgra ? over.bgr : over.rgb);
#endif
    pass.scaled.pixels.at[at.y * pass.size.x + at.x] = packUnorm4x8(color);
}
