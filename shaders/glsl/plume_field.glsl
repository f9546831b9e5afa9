// The gas at one point of a plume. z runs down the axis from the exit.

layout(constant_id = 0) const uint OCTAVES = 2;
layout(constant_id = 1) const bool BAKED_NOISE = true;
layout(set = 2, binding = 0) uniform sampler3D noise_volume;

// The presets' bands are stated against a dimmer black body than this one.
const float BAND_SHARE = 0.3;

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

#include "noise.glsl"
#ifdef HOOKS
#include "hooks.glsl"
#endif

// Two channels of gradient noise, from about -1 to 1, that repeat every 16 cells.
vec2 eddy_noise(vec3 point) {
    if (BAKED_NOISE) return textureLod(noise_volume, point / 16.0, 0.0).xy * 2.0 - 1.0;
    vec3 corner = floor(point), blend = smoothstep(0.0, 1.0, point - corner);
    vec2 sum = vec2(0.0);
    for (int i = 0; i < 8; i++) {
        ivec3 step = ivec3(i, i >> 1, i >> 2) & 1, cell = ivec3(corner) + step & 15;
        vec3 gradient = randoms(cell.x | cell.y << 4 | cell.z << 8).xyz * 2.0 - 1.0, lever = point - corner - vec3(step);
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

// At 610, 550 and 465 nm, shifted a little towards sRGB's redder primaries, with a luminance of 1 at 2000 K.
vec3 black_body(float kelvin) {
    return vec3(0.6, 0.74, 1.945) * exp(13.08 - vec3(23587.0, 26160.0, 30942.0) / kelvin);
}

// How hot the shock cell is here, from 0 to 1: a lozenge behind each disk, and a thin sheet that bows around it.
float diamond(Jet jet, float z, float q) {
    float phase = fract(z / jet.spacing - jet.first_disk), fill = 2.5 / jet.relaxation;
    float across = q / (jet.radius * clamp(1.0 - 0.65 * z / (3.0 * jet.shock_decay), 0.12, 1.0));
    float along = phase / fill, outline = 0.85 * min(0.3 + along / 0.43, (1.0 - along) / 0.7);
    float lozenge = smoothstep(-0.1, 0.3, outline - across) * smoothstep(0.0, 0.03, phase);
    float off_sheet = (across - 0.55 - 1.4 * phase * (1.0 - phase)) / 0.15;
    return max(lozenge, 0.55 * exp2(-off_sheet * off_sheet));
}

// `stride` is how far the step runs along the axis, `seed` sets nozzles apart, and `scatter` is the light that smoke returns.
Gas sample_gas(Jet jet, vec3 point, float stride, bool eddies, vec3 seed, vec3 scatter) {
    float z = max(point.z, 0.0), width = half_width(jet, z), core = jet.radius * max(1.0 - z / jet.core, 0.0);
    float shear = max(width - core, 0.04 * jet.radius), cores = z / jet.core, axial = inversesqrt(sqrt(1.0 + cores * cores * cores * cores));
    float first_disk = jet.first_disk * jet.spacing, expanded = smoothstep(0.0, first_disk, z);
    // The gas leaves exactly as wide as the lip, and of its shape.
    vec2 side = point.xy * jet.radius / mix(jet.exit_radius, jet.radius, expanded);
    // The diamonds keep to the axis while the gas around them wanders.
    float off_axis = length(side), drift = 2.0 * inversesqrt(0.2 + cores) * cores - 11.0 * frame.time;
    side -= jet.meander * width * smoothstep(0.0, 2.0, cores) * 0.7 * sin(vec2(2.3, 1.7) * drift + seed.xy);
    float q = length(side);
    if (jet.aspect != 1.0 || jet.exponent != 2.0) {
        vec2 powers = pow(abs(side * vec2(inversesqrt(jet.aspect), sqrt(jet.aspect))) / width + 1e-2, vec2(jet.exponent));
        q = mix(pow(powers.x + powers.y, 1.0 / jet.exponent) * width, q, min(cores, 1.0));
    }
    vec2 swirl = vec2(0.0);
    if (eddies) {
        vec3 at = vec3(side / (0.3 * max(shear, 0.5 * width)), z / (0.75 * width + jet.smear * axial) - mod(jet.eddy_rate * frame.time, 16.0));
        [[unroll]] for (uint octave = 0; octave < OCTAVES; octave++) swirl += eddy_noise(at * float(1 << octave) * vec3(0.5, 0.5, 1.0) + seed) / float(1 << octave);
        swirl = clamp(1.6 * swirl, -1.0, 1.0);
    }
    float beyond = max(q + 0.35 * jet.turbulence * shear * swirl.x - core, 0.0) / shear;
    float mixture = axial * exp2(-beyond * beyond) * (1.0 - smoothstep(0.7 * jet.span, jet.span, z));
    float heat = jet.excess * mixture + jet.mixing_heat * mixture * (1.0 - mixture);

    float hot = z > first_disk ? diamond(jet, z, off_axis) : 0.0, decays = max(z - first_disk, 0.0) / jet.shock_decay;
    float decay = exp(-decays) * (1.0 - smoothstep(2.0, 3.0, decays));
    float resolved = (1.0 - smoothstep(0.15, 0.6, stride / jet.spacing)) * expanded;
    heat *= pow(1.0 + jet.shock * decay, (1.6 * hot - 0.6) * resolved);
    float kelvin = max(jet.ambient + heat + jet.diamond_heat * hot * decay * mixture * resolved, 100.0);

    float density = mixture * mix(1.0, jet.thinning, expanded);
    vec3 soot = jet.soot * mix(jet.survival, 1.0, smoothstep(1200.0, 1500.0, kelvin)) * vec3(550.0 / 610.0, 1.0, 550.0 / 465.0);
    float streaks = 1.0 + 0.5 * min(jet.turbulence, 1.0) * swirl.y;
    // Smoke also returns the light of the flame inside it.
    if (jet.particles > 0.0) scatter += black_body(jet.ambient + jet.excess * axial) * sqrt(mixture) * 2.0;
    vec3 emission = (soot * streaks + jet.particles * (1.0 - jet.albedo)) * black_body(kelvin) + jet.particles * jet.albedo * scatter * streaks
        + BAND_SHARE * jet.band * exp(min(jet.activation * (1.0 / 2000.0 - 1.0 / kelvin), 6.0));
    Gas gas = Gas(mixture, kelvin, emission * density, (soot * streaks + jet.particles) * density);
#ifdef HOOKS
    if (jet.hook != 0) run_hook(jet.hook, PlumePoint(point, jet.span, width, frame.time), gas);
#endif
    return gas;
}
