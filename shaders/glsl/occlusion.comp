#version 460
// Ambient occlusion at half size, from depth alone: how much of the hemisphere near a point is free.
#include "common.glsl"
#include "screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

const int SAMPLES = 6;
// It looks this share of the picture's height around a pixel, but no more than this many metres.
const float REACH = 0.05, MOST_METRES = 2.0;

vec3 position_at(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.view.size) - 1);
    return pixel_ray(vec2(pixel)) * scene_z(pixel);
}

// Along the surface: towards whichever neighbour is more likely to lie on it.
vec3 tangent(ivec2 pixel, vec3 here, ivec2 step) {
    vec3 ahead = position_at(pixel + step) - here, back = here - position_at(pixel - step);
    return (abs(ahead.z) < abs(back.z) && ahead != vec3(0.0)) || back == vec3(0.0) ? ahead : back;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy), size = (ivec2(frame.view.size) + 1) / 2;
    if (any(greaterThanEqual(at, size))) return;
    vec3 here = position_at(2 * at);
    float pixels = min(REACH * float(frame.view.size.y), MOST_METRES * frame.view.focal / here.z), blocked = 0.0;
    if (pixels > 1.5) {
        vec3 normal = normalize_or(cross(tangent(2 * at, here, ivec2(0, 1)), tangent(2 * at, here, ivec2(1, 0))), -normalize(here));
        // Each texel of a 2 × 2 block looks other ways, and shading averages the four.
        float metres = pixels * here.z / frame.view.focal, turn = fract(0.25 * float(2 * ((at.x ^ at.y) & 1) + (at.y & 1)) + frame.look.dither_phase);
        vec2 direction = vec2(cos(6.2831853 * turn), sin(6.2831853 * turn));
        [[unroll]] for (int i = 0; i < SAMPLES; i++) {
            vec3 other = (position_at(2 * at + ivec2(round(direction * (1.0 + pixels * (float(i) + turn) / SAMPLES)))) - here) / metres;
            float squared = dot(other, other) + 1e-6;
            blocked += max(dot(other, normal) * inversesqrt(squared) - 0.12, 0.0) * clamp(2.0 - 0.8 * squared, 0.0, 1.0);
            // The golden angle.
            direction = mat2(-0.737369, 0.675490, -0.675490, -0.737369) * direction;
        }
    }
    frame.look.occlusion.at[at.y * size.x + at.x] = floatBitsToUint(here.z) & ~255u | uint(255.0 * max(1.0 - 2.4 * blocked / SAMPLES, 0.15));
}
