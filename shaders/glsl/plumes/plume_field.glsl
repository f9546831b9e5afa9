// The gas at one point of a plume. z runs down the axis from the exit. Needs `pass.view`.
#include "common/noise.glsl"
#include "common/pass.glsl"
#include "plumes/black_body.glsl"

// Of the eddies' noise.
layout(constant_id = 0) const uint OCTAVES = 3;
// Noise is read from the volume, and not computed.
layout(constant_id = 1) const bool BAKED_NOISE = true;
layout(set = 2, binding = 0) uniform sampler3D noise_volume;

// What a plume's hook is told, and what it may change.
struct PlumePoint {
    // In metres at a scale of 1.
    vec3 position;
    // The plume's length.
    float span;
    // The half-width of the gas at this z.
    float width;
    float time;
};

struct Gas {
    // 1 is all exhaust, and 0 all air.
    float mixture;
    float kelvin;
    // Each is per metre.
    vec3 emission;
    vec3 extinction;
};

#ifdef HOOKS
#include "common/hooks.glsl"
#endif

// Two channels of gradient noise, from about -1 to 1, that repeat every 16 cells.
vec2 eddy_noise(vec3 point) {
    if (BAKED_NOISE) return textureLod(noise_volume, point / 16.0, 0.0).xy * 2.0 - 1.0;
    vec3 corner = floor(point);
    vec3 blend = smoothstep(0.0, 1.0, point - corner);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 8; i++) {
        ivec3 step = ivec3(i, i >> 1, i >> 2) & 1;
        ivec3 cell = (ivec3(corner) + step) & 15;
        vec3 gradient = randoms(cell.x | cell.y << 4 | cell.z << 8).xyz * 2.0 - 1.0;
        vec3 lever = point - corner - vec3(step);
        vec3 weight = mix(1.0 - blend, blend, vec3(step));
        sum += vec2(dot(gradient, lever), dot(gradient.yzx, lever)) * weight.x * weight.y * weight.z;
    }
    return 1.6 * sum;
}

float half_width(Jet jet, float z) {
    return jet.radius + jet.slopes.x * min(z, jet.core) + jet.slopes.y * max(z - jet.core, 0.0);
}

// No gas lies farther from the axis.
float gas_reach(Jet jet, float z) {
    return max(half_width(jet, z) * (2.8 + 0.35 * jet.turbulence + jet.meander), jet.hull.x / 1.05);
}

// How hot the shock cell is here, from 0 to 1: a lozenge behind each disk, and a thin sheet that bows around it.
float diamond(Jet jet, float z, float off_axis) {
    float phase = fract(z / jet.spacing - jet.first_disk);
    float fill = 2.5 / jet.relaxation;
    float across = off_axis / (jet.radius * clamp(1.0 - 0.65 * z / (3.0 * jet.shock_decay), 0.12, 1.0));
    float along = phase / fill;
    float outline = 0.85 * min(0.3 + along / 0.43, (1.0 - along) / 0.7);
    float lozenge = smoothstep(-0.1, 0.3, outline - across) * smoothstep(0.0, 0.03, phase);
    float off_sheet = (across - 0.55 - 1.4 * phase * (1.0 - phase)) / 0.15;
    return max(lozenge, 0.55 * exp2(-off_sheet * off_sheet));
}

// The distance from the axis that counts, for an exit that is not round. The gas turns round within one core's length.
float shaped_distance(Jet jet, vec2 side, float width, float cores) {
    if (jet.aspect == 1.0 && jet.exponent == 2.0) return length(side);
    vec2 powers = pow(abs(side * vec2(inversesqrt(jet.aspect), sqrt(jet.aspect))) / width + 1e-2, vec2(jet.exponent));
    return mix(pow(powers.x + powers.y, 1.0 / jet.exponent) * width, length(side), min(cores, 1.0));
}

// Two channels from -1 to 1. `at` is in units of the largest eddies.
vec2 swirl_at(vec3 at, vec3 seed) {
    vec2 swirl = vec2(0.0);
    [[unroll]] for (uint octave = 0; octave < OCTAVES; octave++) {
        swirl += eddy_noise(at * float(1 << octave) * vec3(0.5, 0.5, 1.0) + seed) / float(1 << octave);
    }
    return clamp(1.6 * swirl, -1.0, 1.0);
}

// In kelvin. `resolved` is from 0 to 1: how far the march's steps are fine enough to show the diamonds.
float temperature(Jet jet, float z, float off_axis, float mixture, float resolved) {
    float first_disk = jet.first_disk * jet.spacing;
    float heat = jet.excess * mixture + jet.mixing_heat * mixture * (1.0 - mixture);
    float hot = z > first_disk ? diamond(jet, z, off_axis) : 0.0;
    float decays = max(z - first_disk, 0.0) / jet.shock_decay;
    float decay = exp(-decays) * (1.0 - smoothstep(2.0, 3.0, decays));
    heat *= pow(1.0 + jet.shock * decay, (1.6 * hot - 0.6) * resolved);
    return max(jet.ambient + heat + jet.diamond_heat * hot * decay * mixture * resolved, 100.0);
}

// `stride` is how far the step runs along the axis, `seed` sets nozzles apart, and `scatter` is the light that smoke
// returns.
Gas sample_gas(Jet jet, vec3 point, float stride, bool eddies, vec3 seed, vec3 scatter) {
    float z = max(point.z, 0.0);
    float width = half_width(jet, z);
    float core_radius = jet.radius * max(1.0 - z / jet.core, 0.0);
    float shear_width = max(width - core_radius, 0.04 * jet.radius);
    float cores = z / jet.core;
    float axial_mixture = inversesqrt(sqrt(1.0 + cores * cores * cores * cores));
    float expanded = smoothstep(0.0, jet.first_disk * jet.spacing, z);

    // The gas leaves exactly as wide as the lip, and of its shape.
    vec2 side = point.xy * jet.radius / mix(jet.exit_radius, jet.radius, expanded);
    // The diamonds keep to the axis while the gas around them wanders.
    float off_axis = length(side);
    float drift = 2.0 * inversesqrt(0.2 + cores) * cores - 11.0 * pass.view.time;
    side -= jet.meander * width * smoothstep(0.0, 2.0, cores) * 0.7 * sines(vec2(2.3, 1.7) * drift + seed.xy);
    vec2 swirl = vec2(0.0);
    if (eddies) {
        float downstream = z / (0.75 * width + jet.smear * axial_mixture) - mod(jet.eddy_rate * pass.view.time, 16.0);
        swirl = swirl_at(vec3(side / (0.3 * max(shear_width, 0.5 * width)), downstream), seed);
    }
    float stirred = shaped_distance(jet, side, width, cores) + 0.35 * jet.turbulence * shear_width * swirl.x;
    float beyond_core = max(stirred - core_radius, 0.0) / shear_width;
    float mixture = axial_mixture * exp2(-beyond_core * beyond_core) * (1.0 - smoothstep(0.7 * jet.span, jet.span, z));
    float resolved = (1.0 - smoothstep(0.15, 0.6, stride / jet.spacing)) * expanded;
    float kelvin = temperature(jet, z, off_axis, mixture, resolved);

    float density = mixture * mix(1.0, jet.thinning, expanded);
    const vec3 SOOT_BY_WAVELENGTH = vec3(550.0 / 610.0, 1.0, 550.0 / 465.0);
    vec3 soot = jet.soot * mix(jet.survival, 1.0, smoothstep(1200.0, 1500.0, kelvin)) * SOOT_BY_WAVELENGTH;
    float streaks = 1.0 + 0.5 * min(jet.turbulence, 1.0) * swirl.y;
    // Smoke also returns the light of the flame inside it.
    if (jet.particles > 0.0) scatter += black_body(jet.ambient + jet.excess * axial_mixture) * sqrt(mixture) * 2.0;
    vec3 thermal = (soot * streaks + jet.particles * (1.0 - jet.albedo)) * black_body(kelvin);
    vec3 scattered = jet.particles * jet.albedo * scatter * streaks;
    vec3 band = band_glow(jet, kelvin);
    Gas gas = Gas(mixture, kelvin, (thermal + scattered + band) * density, (soot * streaks + jet.particles) * density);
#ifdef HOOKS
    if (jet.hook != 0) run_hook(jet.hook, PlumePoint(point, jet.span, width, pass.view.time), gas);
#endif
    return gas;
}
