// A pixel's stack has `stack_size` keys, from the nearest, and then zeros. A key's high word is the depth, less its
// last eight bits, and then ten bits of alpha. Its low word is the payload.

uint64_t stack_key(float depth, uint payload, float alpha) {
    // No depth is above 1, so its two highest bits are zero.
    return packUint2x32(uvec2(payload, floatBitsToUint(depth) >> 8 << 10 | uint(alpha * 1023.0 + 0.5)));
}

Layer layer_of_key(uint64_t key, uint next) {
    uvec2 words = unpackUint2x32(key);
    // The depth is rounded towards the eye, so that a layer on an opaque surface stays before it.
    return Layer(uintBitsToFloat(words.y >> 10 << 8 | 255), words.x, float(words.y & 1023) / 1023.0, next);
}
