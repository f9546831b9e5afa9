// The light that fires and plumes give. Each counts as one point light. Needs `pass.view`.
#include "common/color.glsl"
#include "common/noise.glsl"
#include "common/pass.glsl"
#include "plumes/black_body.glsl"

// At a scale of 1. It is brighter than a real flame of its size, so that it shows at dusk.
const vec3 FIRE_CANDELAS = vec3(1.0, 0.42, 0.11) * 700.0;
const float FIRE_RANGE = 13.0;
// Of its light above its foot.
const float FIRE_HEIGHT = 0.35;
// A plume's light ends where it would give this many lux.
const float PLUME_FAINTEST_LUX = 1.0;

LampRecord fire_lamp(float scale) {
    return LampRecord(FIRE_CANDELAS / LUX_PER_UNIT * scale * scale, FIRE_RANGE * scale, 0.0, 1.0, 0.3 * scale);
}

// About 1. It repeats when the view's time wraps.
float flicker(uint fire) {
    float phase = 6.2831853 * randoms(fire).x;
    vec2 waves = sines(vec2(1.6, 3.7) * 6.2831853 * pass.view.time + vec2(phase, 3.0 * phase));
    return 1.0 + dot(waves, vec2(0.09, 0.06));
}

// Its core is taken for a cylinder of evenly hot gas. A plume casts no shadows.
LampRecord plume_lamp(Jet jet, float scale) {
    float kelvin = max(jet.ambient + jet.excess + 0.25 * jet.mixing_heat + 0.2 * jet.diamond_heat, 100.0);
    float width = 2.0 * jet.radius * scale;
    float opacity = 1.0 - exp(-(jet.soot + jet.particles) * jet.thinning * width);
    vec3 radiance =
        tamed((opacity * black_body(kelvin) + band_glow(jet, kelvin) * jet.thinning * width) * jet.exposure);
    // As plumes.frag compresses what it draws.
    radiance *= pow(1.0 + luminance(radiance) / 0.3, -0.6);
    vec3 intensity = radiance * width * min(2.0 * jet.core, jet.span) * scale;
    float range = sqrt(max(intensity.r, max(intensity.g, intensity.b)) * LUX_PER_UNIT / PLUME_FAINTEST_LUX);
    return LampRecord(intensity, range, 0.0, 1.0, -0.5 * jet.core * scale);
}
