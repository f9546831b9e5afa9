// Filters an image of RGBA bytes that lies in a buffer. `place` is in texels.
vec4 bilinear(In_uint texels, uvec2 size, vec2 place) {
    vec2 corner = floor(place - 0.5);
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec2 at = corner + vec2(i & 1, i >> 1);
        vec2 weight = 1.0 - abs(at + 0.5 - place);
        uvec2 from = uvec2(clamp(at, vec2(0.0), vec2(size) - 1.0));
        sum += unpackUnorm4x8(texels.at[from.y * size.x + from.x]) * weight.x * weight.y;
    }
    return sum;
}
