#version 460
// Ambient occlusion at half size, from depth alone: how much of the hemisphere near a point is free.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uint64_t visibility;
    // For each texel, a float z whose low byte is how open the sky is.
    Out_uint texels;
};

#include "common/grid.glsl"
#include "visibility/depth.glsl"

const int SAMPLES = 6;
// It looks this share of the picture's height around a pixel, but no more than this many metres.
const float REACH = 0.05;
const float MOST_METRES = 2.0;
const mat2 GOLDEN_ANGLE = mat2(-0.737369, 0.675490, -0.675490, -0.737369);

vec3 position_at(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(pass.view.size) - 1);
    return pixel_ray(vec2(pixel)) * scene_z(pixel);
}

// Along the surface: towards whichever neighbour is more likely to lie on it.
vec3 tangent(ivec2 pixel, vec3 here, ivec2 step) {
    vec3 ahead = position_at(pixel + step) - here;
    vec3 back = here - position_at(pixel - step);
    return (abs(ahead.z) < abs(back.z) && ahead != vec3(0.0)) || back == vec3(0.0) ? ahead : back;
}

// The sum, over the samples within `pixels` of a texel's point, of how much each blocks.
float blocked_around(ivec2 texel, vec3 here, float pixels) {
    ivec2 pixel = 2 * texel;
    vec3 across = cross(tangent(pixel, here, ivec2(0, 1)), tangent(pixel, here, ivec2(1, 0)));
    vec3 normal = normalize_or(across, -normalize(here));
    float metres = pixels * here.z / pass.view.focal;
    // Each texel of a 2 × 2 block looks other ways, and shading averages the four.
    float turn = fract(0.25 * float(2 * ((texel.x ^ texel.y) & 1) + (texel.y & 1)) + pass.view.dither_phase);
    vec2 direction = sines(6.2831853 * (turn + vec2(0.25, 0.0)));
    float blocked = 0.0;
    [[unroll]] for (int i = 0; i < SAMPLES; i++) {
        ivec2 offset = NEAREST_INT(direction * (1.0 + pixels * (float(i) + turn) / SAMPLES));
        vec3 other = (position_at(pixel + offset) - here) / metres;
        float squared = dot(other, other) + 1e-6;
        blocked += max(dot(other, normal) * inversesqrt(squared) - 0.12, 0.0) * clamp(2.0 - 0.8 * squared, 0.0, 1.0);
        direction = GOLDEN_ANGLE * direction;
    }
    return blocked;
}

void main() {
    ivec2 at = grid_place();
    ivec2 size = (ivec2(pass.view.size) + 1) / 2;
    if (any(greaterThanEqual(at, size))) return;
    vec3 here = position_at(2 * at);
    float pixels = min(REACH * float(pass.view.size.y), MOST_METRES * pass.view.focal / here.z);
    float blocked = pixels > 1.5 ? blocked_around(at, here, pixels) : 0.0;
    uint openness = NEAREST_INT(255.0 * max(1.0 - 2.4 * blocked / SAMPLES, 0.15));
    pass.texels.at[at.y * size.x + at.x] = (floatBitsToUint(here.z) & ~255u) | openness;
}
