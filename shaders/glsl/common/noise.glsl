// Random numbers. Hooks may call `hash` and `noise`.

uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x7feb352du;
    bits = (bits ^ bits >> 15) * 0x846ca68bu;
    return bits ^ bits >> 16;
}

// A hash of all that `hashed` is one of, and `word`.
uint hash_with(uint hashed, uint word) {
    return scramble(hashed ^ word) + 0x9e3779b9u;
}

// Four numbers from 0 to 1.
vec4 randoms(uint seed) {
    return vec4(unpackUnorm2x16(scramble(seed + 0x9e3779b9u)), unpackUnorm2x16(scramble(seed ^ 0x68e31da4u)));
}

// From 0 to 1. It uses no sine, and so is the same on every device.
float hash(vec2 point) {
    uvec2 bits = floatBitsToUint(point + 0.5);
    return float(scramble(bits.x + scramble(bits.y)) >> 8) / 16777216.0;
}

// Value noise, from 0 to 1.
float noise(vec2 point) {
    vec2 corner = floor(point);
    vec2 blend = smoothstep(0.0, 1.0, point - corner);
    vec2 left = vec2(hash(corner), hash(corner + vec2(0.0, 1.0)));
    vec2 right = vec2(hash(corner + vec2(1.0, 0.0)), hash(corner + 1.0));
    vec2 rows = mix(left, right, blend.x);
    return mix(rows.x, rows.y, blend.y);
}
