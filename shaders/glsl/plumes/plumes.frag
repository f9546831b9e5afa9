#version 460
// Marches a pixel's ray through one plume. The result is premultiplied.
#include "plumes/plumes.glsl"

#include "common/color.glsl"
#include "visibility/depth.glsl"
#include "lighting/fog.glsl"
#include "plumes/plume_field.glsl"

layout(location = 0) flat in uint nozzle;
layout(location = 1) flat in vec3 eye;
layout(location = 2) flat in mat3 plume_from_view;
layout(location = 0) out vec4 result;
// Hot gas bends it.
layout(set = 2, binding = 1) uniform sampler2D scene_light;

// A ray's way through the plume's space. Distances are from the eye.
struct Chord {
    vec3 direction;
    float start;
    float end;
    // Where the scene hides the rest.
    float visible_end;
    // The point that is nearest to the axis.
    vec3 middle;
};

// What a ray has gathered.
struct March {
    vec3 light;
    vec3 transmittance;
    // Metres of hot gas, which bends the background.
    float heat;
};

// Through the cylinder around the hull. `wall` is how far the scene is.
Chord find_chord(Jet jet, vec3 ray, float wall) {
    float sideways = max(dot(ray.xy, ray.xy), 1e-12);
    float closest = -dot(eye.xy, ray.xy) / sideways;
    vec2 miss = eye.xy + ray.xy * closest;
    vec2 caps = (vec2(0.0, jet.span) - eye.z) / (abs(ray.z) > 1e-9 ? ray.z : 1e-9);
    float half_length = sqrt(max(jet.hull.y * jet.hull.y - dot(miss, miss), 0.0) / sideways);
    Chord chord;
    chord.direction = ray;
    chord.start = max(max(closest - half_length, min(caps.x, caps.y)), 0.0);
    chord.end = min(closest + half_length, max(caps.x, caps.y));
    chord.visible_end = min(chord.end, wall);
    if (pass.clip_to_depth) chord.end = chord.visible_end;
    chord.middle = eye + ray * clamp(closest, chord.start, chord.end);
    return chord;
}

// How long a way through the gas is at right angles to the axis.
float crossing_length(Jet jet, Chord chord) {
    return 2.13 * half_width(jet, chord.middle.z);
}

// The light that smoke returns: Henyey-Greenstein with an asymmetry of 0.6, and as much again for what is scattered
// twice. Smoke is lit as the scene is, whatever the exposure.
vec3 scattered_daylight(Jet jet, vec3 view_direction) {
    Sky sky = pass.daylight.sky;
    float turned = 1.36 - 1.2 * dot(view_direction, sky.sun_direction);
    vec3 from_sun = jet.sun_light * sky.sun_color * (0.12 + 0.0509 * inversesqrt(turned) / turned);
    return (50.0 * jet.sky_light * sky.skylight + from_sun) / max(jet.exposure, 1e-3);
}

March march(Jet jet, PlumeVerdict verdict, Chord chord, float scale, vec3 scatter) {
    vec3 ray = chord.direction;
    vec3 seed = 16.0 * randoms(nozzle).xyz;
    bool far = verdict.tier == TIER_FAR;
    float sideways = max(length(ray.xy), 1e-4);
    float stride = (chord.end - chord.start) / float(verdict.steps);
    float jitter = dither(gl_FragCoord.xy);
    // Among the shock diamonds it takes finer steps, as long as it has some to spare.
    float fine_stride = min(jet.spacing / 5.0 / max(abs(ray.z), 1e-4), jet.radius / 2.0 / sideways);
    float diamonds_end = jet.shock > 0.0 ? (jet.first_disk + 1.0) * jet.spacing + 3.0 * jet.shock_decay : 0.0;
    uint fine_steps = 2 * pass.near_steps;

    March sum = March(vec3(0.0), vec3(1.0), 0.0);
    float t = chord.start;
    for (uint left = far ? 1 : verdict.steps + fine_steps + 2; left > 0 && t < chord.end; left--) {
        vec3 point = eye + ray * t;
        float off_axis = length(point.xy);
        float gap = off_axis - gas_reach(jet, point.z);
        if (pass.skip_empty && gap > 0.0 && !far) {
            t += max(0.8 * gap, stride);
            continue;
        }
        float step = stride;
        bool among_diamonds = off_axis < max(jet.radius, jet.exit_radius) + stride * sideways
            && min(point.z, point.z + stride * ray.z) < diamonds_end;
        if (fine_steps > 0 && fine_stride < stride && among_diamonds) {
            step = fine_stride;
            fine_steps--;
        }
        step = far ? min(crossing_length(jet, chord) / sideways, chord.end - chord.start) : min(step, chord.end - t);
        vec3 sampled = far ? chord.middle : point + ray * step * jitter;
        Gas gas = sample_gas(jet, sampled, step * abs(ray.z), verdict.tier == TIER_NEAR, seed, scatter);
        // Without clipping, the march goes on behind the scene and throws away what it finds there.
        bool hidden = !far && t + step * jitter > chord.visible_end;
        t += step;
        if (hidden) continue;

        vec3 depth = gas.extinction * step * scale;
        vec3 passed = exp(-depth);
        vec3 escaping = mix((1.0 - passed) / max(depth, 1e-3), vec3(1.0), lessThan(depth, vec3(1e-3)));
        sum.light += sum.transmittance * gas.emission * step * scale * escaping;
        sum.transmittance *= passed;
        sum.heat += gas.mixture * (1.0 - jet.ambient / gas.kelvin) * step;
        if (pass.early_exit && max(sum.transmittance.r, max(sum.transmittance.g, sum.transmittance.b)) < 0.01) break;
    }
    return sum;
}

vec3 radiance_at(ivec2 pixel) {
    return texelFetch(scene_light, clamp(pixel, ivec2(0), ivec2(pass.view.size) - 1), 0).rgb;
}

// The background as the hot gas bends it. `point` is in the gas, and `heat` from 0 to 1.
vec3 bent_background(Jet jet, ivec2 pixel, vec3 point, float heat) {
    float away = max(length(point - eye), jet.radius);
    vec3 at = point / vec3(jet.radius * vec2(1.0), 3.0 * jet.radius) - vec3(0.0, 0.0, 19.0 * pass.view.time);
    vec2 slow = sines(vec2(1.9, 2.3) * at.z + vec2(2.1, -1.7) * at.xy + sines(1.3 * at.yx));
    vec2 fast = sines(vec2(3.7, 3.1) * at.z - vec2(3.3, -2.9) * at.yx);
    vec2 bend = 0.25 * (slow + fast);
    float limit = 0.006 * float(pass.view.size.y);
    vec2 moved = vec2(pixel) + clamp(bend * jet.refraction * heat * pass.view.focal / away, -limit, limit);
    vec2 blend = fract(moved);
    vec3 unmoved = radiance_at(pixel);
    vec3 sum = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1);
        ivec2 from = ivec2(floor(moved)) + corner;
        vec2 weight = mix(1.0 - blend, blend, vec2(corner));
        // What stands before the gas is not seen through it.
        bool is_behind = scene_z(from) > min(0.5 * scene_z(pixel), away);
        sum += weight.x * weight.y * (is_behind ? radiance_at(from) : unmoved);
    }
    return sum;
}

void main() {
    result = vec4(0.0);
    ivec2 pixel = ivec2(gl_FragCoord.xy) << pass.shrink;
    Jet jet = pass.jets.at[nozzle];
    PlumeVerdict verdict = pass.verdicts.at[nozzle];
    bool far = verdict.tier == TIER_FAR;
    float scale = pass.nozzles.at[nozzle].scale;
    vec3 view_ray = pixel_ray(vec2(pixel));
    Chord chord = find_chord(jet, plume_from_view * normalize(view_ray), scene_z(pixel) * length(view_ray) / scale);
    if (chord.start >= chord.end || (far && chord.start >= chord.visible_end)) return;

    March sum = march(jet, verdict, chord, scale, scattered_daylight(jet, normalize(view_ray)));
    vec3 transmittance = min(tamed(sum.transmittance), 1.0);
    // A diamond is tens of times as bright as the gas around it. Compressed, both keep their hues under the tone map.
    vec3 light = tamed(sum.light * jet.exposure);
    result = vec4(light * pow(1.0 + luminance(light) / 0.3, -0.6), 1.0 - luminance(transmittance));
    if (pass.haze && !far && sum.heat > 1e-3 && jet.refraction > 0.0) {
        // Blending will add the background as it is, so that is taken away.
        vec3 bent = bent_background(jet, pixel, chord.middle, min(sum.heat / crossing_length(jet, chord), 1.0));
        result.rgb += bent * transmittance - radiance_at(pixel) * (1.0 - result.a);
    }
    // What lies behind has its fog already, so the plume brings only as much as it covers.
    if (has_fog()) {
        float z = length(chord.middle - eye) * scale / length(view_ray);
        result.rgb = mix(result.rgb, pass.daylight.fog.color * result.a, fog_share(z));
    }
}
