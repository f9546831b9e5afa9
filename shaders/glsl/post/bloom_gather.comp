#version 460
// Makes the first level of bloom: the mean of each 4 × 4 pixels of the picture.
#include "common/prelude.glsl"

struct Parameters {
    uvec2 size;
};

#include "common/pass.glsl"
#include "common/grid.glsl"

layout(set = 3, binding = 1, rgba16f) readonly uniform image2D light;
layout(set = 3, binding = 0, rgba16f) writeonly uniform image2D level;

// No pixel counts for more, so that one glint does not flash over its surroundings.
const float BRIGHTEST = 24.0;

void main() {
    ivec2 at = grid_place();
    if (any(greaterThanEqual(at, pass.size))) return;
    ivec2 last = imageSize(light) - 1;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        sum += min(imageLoad(light, min(4 * at + ivec2(i & 3, i >> 2), last)).rgb, BRIGHTEST);
    }
    imageStore(level, at, vec4(sum / 16.0, 0.0));
}
