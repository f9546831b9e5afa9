#version 460
// Makes a wider level of bloom straight from the first, so that no level waits for another. Its filter is a tent.
#include "common/prelude.glsl"

struct Parameters {
    uvec2 size;
    // Each of its texels covers this many of the first level's, along each side.
    uint span;
};

#include "common/pass.glsl"
#include "common/grid.glsl"
#include "common/filters.glsl"

layout(set = 2, binding = 0) uniform sampler2D first_level;
layout(set = 3, binding = 0, rgba16f) writeonly uniform image2D level;

void main() {
    ivec2 at = grid_place();
    if (any(greaterThanEqual(at, pass.size))) return;
    float span = float(pass.span);
    vec2 middle = (vec2(at) + 0.5) * span;
    vec3 sum = vec3(0.0);
    // Each read takes 2 × 2 texels, at the place between them that weighs them as the tent does.
    for (uint index = 0; index < pass.span * pass.span; index++) {
        vec2 offset = 2.0 * vec2(index & pass.span - 1, index >> findLSB(pass.span)) + 1.0 - span;
        vec2 weight = 2.0 * (span - abs(offset));
        vec2 place = middle + offset - 0.5 * sign(offset) / weight;
        sum += between_texels(first_level, place).rgb * weight.x * weight.y;
    }
    imageStore(level, at, vec4(sum / (span * span * span * span), 0.0));
}
