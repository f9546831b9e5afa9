#version 460
// Lays the fires and plumes over the scene's light.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uint64_t visibility;
};

#include "common/color.glsl"
#include "common/grid.glsl"
#include "visibility/depth.glsl"

layout(constant_id = 0) const bool HAS_FULL_SIZE = true;
layout(constant_id = 1) const bool HAS_HALF_SIZE = false;
layout(set = 2, binding = 0) uniform sampler2D full_size;
layout(set = 2, binding = 1) uniform sampler2D half_size;
layout(set = 3, binding = 0, rgba16f) uniform image2D light;

// The four nearest texels, each trusted as far as the scene under it has this pixel's depth.
vec4 upsampled(ivec2 at) {
    ivec2 last = textureSize(half_size, 0) - 1;
    vec4 texels[4];
    vec4 magnitude = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        texels[i] = texelFetch(half_size, min(at / 2 + ivec2(i & 1, i >> 1), last), 0);
        magnitude += abs(texels[i]);
    }
    if (magnitude == vec4(0.0)) return magnitude;

    float z = scene_z(at);
    vec2 blend = vec2(at & 1) * 0.5;
    vec4 sum = vec4(0.0);
    float total_weight = 0.0;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        // A texel has the ray of the first pixel that it covers.
        float off = min(abs(scene_z(2 * min(at / 2 + corner, last)) - z) / (0.03 * z), 100.0);
        vec2 nearness = mix(1.0 - blend, blend, vec2(corner));
        float weight = nearness.x * nearness.y * (exp2(-off * off) + 1e-4);
        sum += texels[i] * weight;
        total_weight += weight;
    }
    return sum / total_weight;
}

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    vec4 under = HAS_FULL_SIZE ? texelFetch(full_size, at, 0) : vec4(0.0);
    vec4 over = HAS_HALF_SIZE ? upsampled(at) : vec4(0.0);
    if (under == vec4(0.0) && over == vec4(0.0)) return;
    vec4 scene = imageLoad(light, at);
    vec3 radiance = (scene.rgb * (1.0 - under.a) + under.rgb) * (1.0 - over.a) + over.rgb;
    float looseness = min(floor(8.0 * luminance(under.rgb + over.rgb) + 2.0 * (under.a + over.a) + 0.3), LOOSEST);
    imageStore(light, at, vec4(tamed(radiance), max(scene.a, looseness)));
}
