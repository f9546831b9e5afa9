// Patterns that fade to their mean as a pixel grows, so that they never shimmer. `pixel` is in the units of `p`.

float grain(vec2 p, float pixel) {
    return mix(noise(p), 0.5, smoothstep(0.3, 1.0, pixel));
}

// The share of a pixel that is stone, not joint, times how much its bevel is lit; then that share alone.
// `cell` counts cells, and `joint`, `bevel` and `pixel` are shares of one.
vec2 face_and_mask(vec2 cell, vec2 joint, float bevel, vec2 pixel) {
    vec2 edge = 0.5 - abs(fract(cell) - 0.5), width = max(pixel, 0.01), middle = joint + 0.005;
    vec2 sharp = smoothstep(joint, joint + 0.01, edge);
    // A box filter over the joint, whose two halves lie on either side of the edge.
    vec2 boxed = 1.0 - clamp(min(edge + width / 2.0, middle) - max(edge - width / 2.0, -middle), vec2(0.0), width) / width;
    vec2 mask = mix(mix(sharp, boxed, smoothstep(0.005, 0.02, pixel)), 1.0 - 2.0 * middle, smoothstep(0.4, 1.0, pixel));
    float lit = mix(smoothstep(0.0, bevel, min(edge.x, edge.y)), 0.96, smoothstep(0.0, 2.0 * bevel, max(pixel.x, pixel.y)));
    return vec2(lit, 1.0) * mask.x * mask.y;
}

// A number for each cell.
float tint(vec2 cell, vec2 pixel) {
    return mix(hash(floor(cell)), 0.5, smoothstep(0.5, 1.5, max(pixel.x, pixel.y)));
}
