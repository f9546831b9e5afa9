// How light and colour are stored.

// Radiance is linear light in three half floats. The last 16 bits say, from 0 to 3, how much of it does not move with
// the surface at its pixel, as fire, plumes and glass do not. Anti-aliasing trusts its history less there.
vec3 unpack_radiance(uvec2 words) {
    return vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
}

uint unpack_looseness(uvec2 words) {
    return words.y >> 16;
}

// Within what a half float holds, and never NaN: no comparison with one is true.
vec3 tamed(vec3 radiance) {
    return mix(vec3(0.0), min(radiance, 30000.0), greaterThan(radiance, vec3(0.0)));
}

uvec2 pack_radiance(vec3 radiance, uint looseness) {
    radiance = tamed(radiance);
    return uvec2(packHalf2x16(radiance.rg), packHalf2x16(vec2(radiance.b, 0.0)) | looseness << 16);
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// Tone-mapped colour in ten bits a channel. `rounding` is from 0 to 1.
uint pack_toned(vec3 color, float rounding) {
    uvec3 steps = uvec3(min(clamp(color, 0.0, 1.0) * 1023.0 + rounding, 1023.0));
    return steps.r | steps.g << 10 | steps.b << 20;
}

vec3 unpack_toned(uint word) {
    return vec3(uvec3(word, word >> 10, word >> 20) & 1023) / 1023.0;
}

// A pixel of a `ColorTarget`.
uint pack_color(vec3 color, bool bgra) {
    return packUnorm4x8(vec4(bgra ? color.bgr : color, 1.0));
}
