#version 460
// Lays the fires and plumes over the scene's light.
#include "common.glsl"
#include "screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
// Whether anything was drawn at full size, and at half.
layout(constant_id = 0) const bool FULL = true;
layout(constant_id = 1) const bool HALF = false;
layout(set = 2, binding = 1) uniform sampler2D full_size;
layout(set = 2, binding = 2) uniform sampler2D half_size;

// The four nearest texels, each trusted as far as the scene under it has this pixel's depth.
vec4 upsampled(ivec2 at) {
    vec4 texels[4], sum = vec4(0.0);
    ivec2 last = textureSize(half_size, 0) - 1;
    [[unroll]] for (int i = 0; i < 4; i++) sum += abs(texels[i] = texelFetch(half_size, min(at / 2 + ivec2(i & 1, i >> 1), last), 0));
    if (sum == vec4(0.0)) return sum;
    float z = scene_z(at), total = 0.0;
    vec2 blend = vec2(at & 1) * 0.5;
    sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        // A texel has the ray of the first pixel that it covers.
        float off = min(abs(scene_z(2 * min(at / 2 + corner, last)) - z) / (0.03 * z), 100.0);
        vec2 nearness = mix(1.0 - blend, blend, vec2(corner));
        float weight = nearness.x * nearness.y * (exp2(-off * off) + 1e-4);
        sum += texels[i] * weight;
        total += weight;
    }
    return sum / total;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    vec4 under = FULL ? texelFetch(full_size, at, 0) : vec4(0.0), over = HALF ? upsampled(at) : vec4(0.0);
    if (under == vec4(0.0) && over == vec4(0.0)) return;
    frame.radiance.at[pixel_index(at)] = pack_radiance((radiance_at(at) * (1.0 - under.a) + under.rgb) * (1.0 - over.a) + over.rgb)
        | uvec2(0, uint(clamp(12.0 * luminance(under.rgb + over.rgb) + 3.0 * (under.a + over.a), 0.0, 3.0)) << 16);
}
