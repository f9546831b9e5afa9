// From light to a display's colours.

// Narkowicz's fit of the ACES curve.
vec3 aces(vec3 x) {
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

// Khronos PBR Neutral. It takes away a dielectric's 4% of gloss, keeps colours up to a knee, and whitens the rest.
vec3 pbr_neutral(vec3 color) {
    const float GLOSS = 0.04;
    const float KNEE = 0.8 - GLOSS;
    const float WHITENING = 0.15;
    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * GLOSS ? least - least * least / (4.0 * GLOSS) : GLOSS;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= KNEE) return color;
    float new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (WHITENING * (peak - new_peak) + 1.0));
}

// One of the layout's curves, then the sRGB transfer function.
vec3 tone_map(vec3 radiance, float exposure, uint curve) {
    vec3 x = clamp(radiance * exposure, 0.0, 100.0);
    if (curve == ACES_CURVE) x = aces(x);
    if (curve == NEUTRAL_CURVE) x = pbr_neutral(x);
    x = clamp(x, 0.0, 1.0);
    // A minimax fit of 1.055 x^(1 / 2.4) - 0.055, which is within a tenth of a byte's step and needs no logarithm.
    vec3 root = sqrt(x);
    vec3 curved =
        ((((0.517374 * root - 1.623878) * root + 2.031819) * root - 1.402857) * root + 1.517976) * root - 0.040111;
    return mix(curved, x * 12.92, lessThan(x, vec3(0.0031308)));
}
