#version 460
// Marches a pixel's ray through one plume. The result is premultiplied.
#include "common.glsl"
#include "screen.glsl"
#include "fog.glsl"
#include "plume_field.glsl"

layout(location = 0) flat in uint nozzle;
layout(location = 1) flat in vec3 eye;
layout(location = 2) flat in mat3 plume_from_view;
layout(location = 0) out vec4 result;

bool plume_has(uint flag) {
    return (frame.effects.flags & flag) != 0;
}

// Where the ray enters and leaves the cylinder around the hull. `closest` is where it is nearest to the axis.
vec2 cylinder_span(Jet jet, vec3 ray, out float closest) {
    float sideways = max(dot(ray.xy, ray.xy), 1e-12);
    closest = -dot(eye.xy, ray.xy) / sideways;
    vec2 miss = eye.xy + ray.xy * closest, ends = (vec2(0.0, jet.span) - eye.z) / (abs(ray.z) > 1e-9 ? ray.z : 1e-9);
    float chord = sqrt(max(jet.hull.y * jet.hull.y - dot(miss, miss), 0.0) / sideways);
    return vec2(max(max(closest - chord, min(ends.x, ends.y)), 0.0), min(closest + chord, max(ends.x, ends.y)));
}

// The background as the hot gas bends it, less the background as it is. `point` is in the gas, `away` metres from the eye.
vec3 haze(Jet jet, ivec2 pixel, vec3 point, float away, float heat, vec3 transmittance, float alpha) {
    vec3 at = point / vec3(jet.radius * vec2(1.0), 3.0 * jet.radius) - vec3(0.0, 0.0, 19.0 * frame.time);
    vec2 bend = 0.25 * (sin(vec2(1.9, 2.3) * at.z + vec2(2.1, -1.7) * at.xy + sin(1.3 * at.yx)) + sin(vec2(3.7, 3.1) * at.z - vec2(3.3, -2.9) * at.yx));
    float limit = 0.006 * float(frame.view.size.y);
    vec2 moved = vec2(pixel) + clamp(bend * jet.refraction * heat * frame.view.focal / away, -limit, limit), blend = fract(moved);
    vec3 unmoved = radiance_at(pixel), displaced = vec3(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i & 1, i >> 1), from = ivec2(floor(moved)) + corner;
        vec2 weight = mix(1.0 - blend, blend, vec2(corner));
        // What stands before the gas is not seen through it.
        displaced += weight.x * weight.y * (scene_z(from) > min(0.5 * scene_z(pixel), away) ? radiance_at(from) : unmoved);
    }
    return displaced * transmittance - unmoved * (1.0 - alpha);
}

void main() {
    result = vec4(0.0);
    ivec2 pixel = ivec2(gl_FragCoord.xy) << frame.effects.shrink;
    Jet jet = frame.effects.jets.at[nozzle];
    PlumeVerdict verdict = frame.effects.verdicts.at[nozzle];
    float scale = frame.effects.nozzles.at[nozzle].scale, closest;
    vec3 view_ray = pixel_ray(vec2(pixel)), ray = plume_from_view * normalize(view_ray);
    vec2 span = cylinder_span(jet, ray, closest);
    float wall = scene_z(pixel) * length(view_ray) / scale, end = min(span.y, wall);
    if (plume_has(PLUME_CLIP)) span.y = end;
    if (span.x >= span.y) return;

    // Henyey-Greenstein with an asymmetry of 0.6, and as much again for what is scattered twice. Smoke is lit as the
    // scene is, whatever the exposure.
    float turned = 1.36 - 1.2 * dot(normalize(view_ray), frame.sky.sun_direction);
    vec3 scatter = (50.0 * jet.sky_light * frame.sky.skylight + jet.sun_light * frame.sky.sun_color * (0.12 + 0.0509 * inversesqrt(turned) / turned)) / max(jet.exposure, 1e-3);
    vec3 seed = 16.0 * randoms(nozzle).xyz, light = vec3(0.0), transmittance = vec3(1.0);
    vec3 middle = eye + ray * clamp(closest, span.x, span.y);
    float sideways = max(length(ray.xy), 1e-4), crossing = 2.13 * half_width(jet, middle.z), heat = 0.0;

    bool far = verdict.tier == TIER_FAR;
    float stride = (span.y - span.x) / float(verdict.steps), jitter = dither(gl_FragCoord.xy), t = span.x;
    float fine = min(jet.spacing / 5.0 / max(abs(ray.z), 1e-4), jet.radius / 2.0 / sideways);
    float train_end = jet.shock > 0.0 ? (jet.first_disk + 1.0) * jet.spacing + 3.0 * jet.shock_decay : 0.0;
    uint extra = 2 * frame.effects.near_steps;
    for (uint left = far ? 1 : verdict.steps + extra + 2; left > 0 && t < span.y; left--) {
        vec3 point = eye + ray * t;
        float q = length(point.xy), gap = q - gas_reach(jet, point.z), step = stride;
        if (plume_has(PLUME_SKIP_EMPTY) && gap > 0.0 && !far) {
            t += max(0.8 * gap, stride);
            continue;
        }
        if (extra > 0 && fine < stride && q < max(jet.radius, jet.exit_radius) + stride * sideways && min(point.z, point.z + stride * ray.z) < train_end) {
            step = fine;
            extra--;
        }
        step = far ? min(crossing / sideways, span.y - span.x) : min(step, span.y - t);
        Gas gas = sample_gas(jet, far ? middle : point + ray * step * jitter, step * abs(ray.z), verdict.tier == TIER_NEAR, seed, scatter);
        // Without clipping, the march goes on behind the scene and throws away what it finds there.
        bool hidden = !far && t + step * jitter > end;
        t += step;
        if (hidden) continue;
        vec3 depth = gas.extinction * step * scale, passed = exp(-depth);
        light += transmittance * gas.emission * step * scale * mix((1.0 - passed) / max(depth, 1e-3), vec3(1.0), lessThan(depth, vec3(1e-3)));
        transmittance *= passed;
        heat += gas.mixture * (1.0 - jet.ambient / gas.kelvin) * step;
        if (plume_has(PLUME_EARLY_EXIT) && max(transmittance.r, max(transmittance.g, transmittance.b)) < 0.01) break;
    }
    if (far && span.x >= end) return;
    transmittance = min(tamed(transmittance), 1.0);
    // A diamond is tens of times as bright as the gas around it. Compressed, both keep their hues under the tone map.
    light = tamed(light * jet.exposure);
    result = vec4(light * pow(1.0 + luminance(light) / 0.3, -0.6), 1.0 - luminance(transmittance));
    if (plume_has(PLUME_HAZE) && !far && heat > 1e-3 && jet.refraction > 0.0) {
        result.rgb += haze(jet, pixel, middle, max(length(middle - eye), jet.radius), min(heat / crossing, 1.0), transmittance, result.a);
    }
    // What lies behind has its fog already, so the plume brings only as much as it covers.
    if (has_fog()) result.rgb = mix(result.rgb, frame.fog.color * result.a, fog_share(length(middle - eye) * scale / length(view_ray)));
}
