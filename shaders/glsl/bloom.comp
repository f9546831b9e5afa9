#version 460
// One level of bloom: on the way down a blur of the level before, and on the way up mixed with the level after.
#include "common.glsl"
#include "screen.glsl"
#include "bloom.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
// 0 reads the picture, 1 goes down and 2 goes up.
layout(constant_id = 0) const uint STEP = 0;

void main() {
    BloomLevel level = frame.look.bloom[push.level];
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, level.size))) return;
    vec3 sum = vec3(0.0);
    if (STEP == 2) {
        sum = mix(bloom_texel(level, at), bloom_between(frame.look.bloom[push.level + 1], (vec2(at) + 0.5) / 2.0), push.level == 0 ? 0.85 : 0.65);
    } else {
        [[unroll]] for (int i = 0; i < 16; i++) {
            ivec2 step = ivec2(i & 3, i >> 2);
            vec2 weight = (4.0 - 2.0 * abs(vec2(step) - 1.5)) / 8.0;
            // Capped, so that one glint does not flash over its surroundings.
            if (STEP == 0) sum += min(radiance_at(4 * at + step), 24.0) / 16.0;
            else sum += bloom_texel(frame.look.bloom[push.level - 1], 2 * at - 1 + step) * weight.x * weight.y;
        }
    }
    level.texels.at[at.y * level.size.x + at.x] = pack_radiance(sum);
}
