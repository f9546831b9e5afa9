// Narkowicz's fit of the ACES curve, then the sRGB transfer function.
vec3 tone_map(vec3 radiance, float exposure) {
    vec3 x = clamp(radiance * exposure, 0.0, 100.0);
    x = min(x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14), 1.0);
    vec3 curved = 1.055 * pow(x, vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, x * 12.92, lessThan(x, vec3(0.0031308)));
}
