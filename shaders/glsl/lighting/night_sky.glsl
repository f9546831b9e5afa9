// The stars and the moon. Directions are in view space. Needs `pass.view` and `pass.daylight`.
#include "common/noise.glsl"
#include "common/view.glsl"

// In radians. It is drawn three times its true size, as large as it seems to the eye.
const float MOON_RADIUS = 0.014;
// The sky is cut into cells of this many to a radian, and each may have a star.
const float STAR_CELLS = 70.0;

vec3 stars(vec3 way) {
    vec3 cell = floor(way * STAR_CELLS);
    uvec3 bits = floatBitsToUint(cell + 0.5);
    vec4 random = randoms(hash_with(hash_with(scramble(bits.x), bits.y), bits.z));
    vec3 offset = way - normalize(cell + 0.3 + 0.4 * random.xyz);
    // No star is smaller than a pixel, so that none twinkles as the camera turns.
    float width = clamp(0.7 / pass.view.focal, 0.0005, 0.002);
    float flux = 1.5e-7 * pow(random.w, 28.0) / (width * width);
    return mix(vec3(1.0, 0.8, 0.6), vec3(0.7, 0.8, 1.0), random.x) * flux * exp(-dot(offset, offset) / (width * width));
}

// What is added to the sky's gradient.
vec3 night_sky(vec3 direction) {
    Sky sky = pass.daylight.sky;
    vec3 way = direction * view_rotation();
    vec3 from_moon = (direction - sky.sun_direction) * view_rotation() / MOON_RADIUS;
    float disc = clamp((1.0 - length(from_moon)) * MOON_RADIUS * pass.view.focal + 0.5, 0.0, 1.0);
    vec2 on_moon = vec2(from_moon.x + from_moon.z, from_moon.y);
    float seas = smoothstep(0.35, 0.65, 0.7 * noise(1.8 * on_moon + 3.0) + 0.3 * noise(5.0 * on_moon));
    vec3 moon = vec3(0.9, 0.87, 0.78) * mix(0.45, 1.0, seas);
    return mix(stars(way), moon, disc) * (sky.night * smoothstep(0.0, 0.1, way.y));
}
