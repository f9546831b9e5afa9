// Reads and writes the buffers that have the picture's size, once the scene is drawn.

uint pixel_index(ivec2 pixel) {
    pixel = clamp(pixel, ivec2(0), ivec2(frame.view.size) - 1);
    return uint(pixel.y) * frame.view.size.x + uint(pixel.x);
}

// Along the view axis. The sky is very far, but finite.
float scene_z(ivec2 pixel) {
    return frame.view.near / max(In_float(frame.visibility).at[2 * pixel_index(pixel) + 1], frame.view.near * 1e-12);
}

vec3 unpack_radiance(uvec2 words) {
    return vec3(unpackHalf2x16(words.x), unpackHalf2x16(words.y).x);
}

// Within what a half float holds, and never NaN: no comparison with one is true.
vec3 tamed(vec3 radiance) {
    return mix(vec3(0.0), min(radiance, 30000.0), greaterThan(radiance, vec3(0.0)));
}

uvec2 pack_radiance(vec3 radiance) {
    radiance = tamed(radiance);
    return uvec2(packHalf2x16(radiance.rg), packHalf2x16(vec2(radiance.b, 0.0)));
}

vec3 radiance_at(ivec2 pixel) {
    return unpack_radiance(frame.radiance.at[pixel_index(pixel)]);
}

float luminance(vec3 color) {
    return dot(color, vec3(0.2126, 0.7152, 0.0722));
}

// From 0 to 1, and unlike that of the pixels around it (Jimenez 2014).
float dither(vec2 pixel) {
    return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715))) + frame.look.dither_phase);
}

// Ten bits a channel. `rounding` is from 0 to 1.
uint pack_toned(vec3 color, float rounding) {
    uvec3 steps = uvec3(min(clamp(color, 0.0, 1.0) * 1023.0 + rounding, 1023.0));
    return steps.r | steps.g << 10 | steps.b << 20;
}

vec3 unpack_toned(uint word) {
    return vec3(uvec3(word, word >> 10, word >> 20) & 1023) / 1023.0;
}

void write_color(uint pixel, vec3 color) {
    frame.color.at[pixel] = packUnorm4x8(vec4(frame_has(OUTPUT_BGRA) ? color.bgr : color, 1.0));
}
