#version 460
// Mixes the wider levels of bloom into the first.
#include "common/prelude.glsl"

struct Parameters {
    uvec2 size;
    // Of the light, from the first level on.
    float shares[BLOOM_LEVELS];
};

#include "common/pass.glsl"
#include "common/grid.glsl"
#include "common/filters.glsl"

layout(set = 2, binding = 0) uniform sampler2D second_level;
layout(set = 2, binding = 1) uniform sampler2D third_level;
layout(set = 2, binding = 2) uniform sampler2D fourth_level;
layout(set = 2, binding = 3) uniform sampler2D fifth_level;
layout(set = 3, binding = 0, rgba16f) uniform image2D first_level;

void main() {
    ivec2 at = grid_place();
    if (any(greaterThanEqual(at, pass.size))) return;
    vec2 place = vec2(at) + 0.5;
    vec3 sum = imageLoad(first_level, at).rgb * pass.shares[0];
    sum += between_texels(second_level, place / 2.0).rgb * pass.shares[1];
    sum += smoothly_between(third_level, place / 4.0) * pass.shares[2];
    sum += smoothly_between(fourth_level, place / 8.0) * pass.shares[3];
    sum += smoothly_between(fifth_level, place / 16.0) * pass.shares[4];
    imageStore(first_level, at, vec4(sum, 0.0));
}
