// From light to a display's colours.

// Narkowicz's fit of the ACES curve.
vec3 aces(vec3 x) {
    return x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14);
}

const float GLOSS = 0.04;
const float KNEE = 0.8 - GLOSS;
const float WHITENING = 0.15;

// Khronos PBR Neutral. It takes away a dielectric's 4% of gloss, keeps colours up to a knee, and whitens the rest.
vec3 pbr_neutral(vec3 color) {
    float least = min(color.r, min(color.g, color.b));
    color -= least < 2.0 * GLOSS ? least - least * least / (4.0 * GLOSS) : GLOSS;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= KNEE) return color;
    float new_peak = 1.0 - (1.0 - KNEE) * (1.0 - KNEE) / (peak + 1.0 - 2.0 * KNEE);
    return mix(vec3(new_peak), color * (new_peak / peak), 1.0 / (WHITENING * (peak - new_peak) + 1.0));
}

// One of the layout's curves. It gives a linear colour.
vec3 apply_curve(vec3 radiance, float exposure, uint curve) {
    vec3 x = clamp(radiance * exposure, 0.0, 100.0);
    if (curve == ACES_CURVE) x = aces(x);
    if (curve == NEUTRAL_CURVE) x = pbr_neutral(x);
    return clamp(x, 0.0, 1.0);
}

// That, and then the sRGB transfer function.
vec3 tone_map(vec3 radiance, float exposure, uint curve) {
    vec3 x = apply_curve(radiance, exposure, curve);
    // A minimax fit of 1.055 x^(1 / 2.4) - 0.055, which is within a tenth of a byte's step and needs no logarithm.
    vec3 root = sqrt(x);
    vec3 curved =
        ((((0.517374 * root - 1.623878) * root + 2.031819) * root - 1.402857) * root + 1.517976) * root - 0.040111;
    return mix(curved, x * 12.92, lessThan(x, vec3(0.0031308)));
}

// The light that the curve shows as this linear colour. PBR Neutral cannot quite show the brightest pure colours.
vec3 shown_as(vec3 color, float exposure, uint curve) {
    color = clamp(color, 0.0, 0.995);
    if (curve == ACES_CURVE) {
        vec3 square = 2.51 - 2.43 * color;
        vec3 linear = 0.03 - 0.59 * color;
        color = (sqrt(linear * linear + 0.56 * square * color) - linear) / (2.0 * square);
    }
    if (curve == NEUTRAL_CURVE) {
        float peak = max(color.r, max(color.g, color.b));
        if (peak > KNEE) {
            float old_peak = (1.0 - KNEE) * (1.0 - KNEE) / (1.0 - peak) + 2.0 * KNEE - 1.0;
            vec3 unwhitened = peak + (color - peak) * (WHITENING * (old_peak - peak) + 1.0);
            color = max(unwhitened, 0.0) * (old_peak / peak);
        }
        float least = min(color.r, min(color.g, color.b));
        color += least < GLOSS ? sqrt(4.0 * GLOSS * least) - least : GLOSS;
    }
    return color / exposure;
}
