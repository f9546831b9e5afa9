#version 460
// Makes a level of bloom: the first from 4 × 4 pixels of the picture, and the others by a blur of the level before.
#include "common/prelude.glsl"

struct Parameters {
    RadianceImage source;
    Out_uvec2 texels;
    uvec2 size;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"
#include "post/bloom.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;
layout(constant_id = 0) const bool IS_FIRST = true;

// No pixel counts for more, so that one glint does not flash over its surroundings.
const float BRIGHTEST = 24.0;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, pass.size))) return;
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 step = ivec2(i & 3, i >> 2);
        if (IS_FIRST) {
            sum += min(bloom_texel(pass.source, 4 * at + step), BRIGHTEST) / 16.0;
        } else {
            vec2 weight = (4.0 - 2.0 * abs(vec2(step) - 1.5)) / 8.0;
            sum += bloom_texel(pass.source, 2 * at - 1 + step) * weight.x * weight.y;
        }
    }
    pass.texels.at[at.y * pass.size.x + at.x] = pack_radiance(sum, 0);
}
