// Narkowicz's fit of the ACES curve, then the sRGB transfer function.
vec3 tone_map(vec3 radiance, float exposure) {
    vec3 x = clamp(radiance * exposure, 0.0, 100.0);
    x = min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1.0);
    // A minimax fit of 1.055 x^(1 / 2.4) - 0.055, which is within a tenth of a byte's step and needs no logarithm.
    vec3 root = sqrt(x);
    vec3 curved =
        ((((0.517374 * root - 1.623878) * root + 2.031819) * root - 1.402857) * root + 1.517976) * root - 0.040111;
    return mix(curved, x * 12.92, lessThan(x, vec3(0.0031308)));
}
