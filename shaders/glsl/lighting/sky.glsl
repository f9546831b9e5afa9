// The light of the sky in each direction, which is in view space. Needs `pass.view` and `pass.daylight`.
#include "common/noise.glsl"
#include "common/view.glsl"

// How far `direction` points up in the world.
float elevation(vec3 direction) {
    return dot(direction, view_rotation()[1]);
}

// Without the sun.
vec3 sky_gradient(vec3 direction) {
    Sky sky = pass.daylight.sky;
    float up = elevation(direction);
    float sunward = 0.5 + 0.5 * dot(direction, sky.glow_direction);
    float low = 1.0 - abs(up);
    low *= low;
    low *= low;
    vec3 horizon = sky.horizon + sky.afterglow * (sunward * sunward * sunward * low);
    return up > 0.0 ? mix(sky.zenith, horizon, low) : mix(sky.ground, horizon, low * low * low);
}

vec3 clear_sky(vec3 direction) {
    // The sun's disc is half a degree wide, in a broad glow.
    float away = 1.0 - dot(direction, pass.daylight.sky.sun_direction);
    float sun = away < 1e-5 && elevation(direction) > 0.0 ? 10.0 : 0.0006 / (away + 0.002);
    return sky_gradient(direction) + pass.daylight.sky.sun_color * sun;
}

// With a layer of cloud, infinitely far.
vec3 clouded(vec3 clear, vec3 direction) {
    Sky sky = pass.daylight.sky;
    vec3 world = direction * view_rotation();
    if (world.y < 0.02) return clear;
    vec2 place = world.xz / (world.y + 0.12) * 1.6 + 0.01 * abs(pass.view.time - 1800.0);
    float thickness = 0.55 * noise(place) + 0.27 * noise(mat2(1.6, 1.2, -1.2, 1.6) * place)
        + 0.18 * noise(mat2(1.5, 4.9, -4.9, 1.5) * place);
    float sunward = max(dot(direction, sky.sun_direction), 0.0);
    vec3 sunlit = sky.sun_color * (0.2 + 0.3 * sunward * sunward) * (1.0 - 0.7 * smoothstep(0.6, 0.85, thickness));
    vec3 cloud = 1.2 * sky.skylight + 0.5 * sky.afterglow + sunlit;
    return mix(clear, cloud, smoothstep(0.52, 0.72, thickness) * smoothstep(0.02, 0.2, world.y) * 0.9);
}
