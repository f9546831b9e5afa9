// The glow of hot gas.

// The presets' bands are stated against a dimmer black body than this one.
const float BAND_SHARE = 0.3;

// At 610, 550 and 465 nm, shifted a little towards sRGB's redder primaries, with a luminance of 1 at 2000 K.
vec3 black_body(float kelvin) {
    return vec3(0.6, 0.74, 1.945) * exp(13.08 - vec3(23587.0, 26160.0, 30942.0) / kelvin);
}

// What the gas itself gives off in a metre.
vec3 band_glow(Jet jet, float kelvin) {
    return BAND_SHARE * jet.band * exp(min(jet.activation * (1.0 / 2000.0 - 1.0 / kelvin), 6.0));
}
