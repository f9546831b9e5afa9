// Reads a level of bloom.
#include "common/color.glsl"

vec3 bloom_texel(RadianceImage level, ivec2 at) {
    at = clamp(at, ivec2(0), ivec2(level.size) - 1);
    return unpack_radiance(level.texels.at[at.y * level.size.x + at.x]);
}

// `place` is in texels.
vec3 bloom_between(RadianceImage level, vec2 place) {
    ivec2 corner = ivec2(floor(place - 0.5));
    vec2 blend = place - 0.5 - vec2(corner);
    vec3 top = mix(bloom_texel(level, corner), bloom_texel(level, corner + ivec2(1, 0)), blend.x);
    vec3 bottom = mix(bloom_texel(level, corner + ivec2(0, 1)), bloom_texel(level, corner + 1), blend.x);
    return mix(top, bottom, blend.y);
}
