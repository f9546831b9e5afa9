// What shading and blending share: the light that a point sends to the eye, through the air.
#include "common.glsl"
#include "geometry.glsl"
#include "visibility.glsl"
#include "instance.glsl"
#include "impostor.glsl"
#include "textures.glsl"
#include "screen.glsl"
#include "noise.glsl"
#include "material.glsl"
#include "lighting.glsl"
#include "fog.glsl"
#include "shadows.glsl"

// Over this many metres, clear air takes 63% of a surface's contrast.
const float AIR_DEPTH = 3500.0;

// `position` is in view space.
vec3 light_at(Surface surface, vec3 position, vec3 normal, ivec2 pixel) {
    vec3 to_eye = -normalize(position);
    float sunlit = 1.0;
    if (!LOOK || !look_has(LOOK_LEAVES)) surface.translucency = 0.0;
    if (LOOK && look_has(LOOK_SHADOWS) && (surface.translucency > 0.0 || dot(normal, frame.sky.sun_direction) > 0.0)) {
        sunlit = sunlight(position, normal, dither(vec2(pixel)));
    }
    vec3 radiance = light(surface, normal, to_eye, sunlit);
    if (LOOK && look_has(LOOK_ATMOSPHERE)) {
        // As thick as a layer 1 km deep makes it, so that the ground stays clear from high above.
        float air = length(position) / (1.0 + abs(elevation(position)) / 1000.0), sunward = 0.5 - 0.5 * dot(to_eye, frame.sky.sun_direction);
        radiance = mix(frame.sky.horizon + frame.sky.afterglow * (0.5 * sunward * sunward * sunward), radiance, exp(-air / AIR_DEPTH * vec3(0.75, 0.9, 1.15)));
    }
    return has_fog() ? mix(radiance, frame.fog.color, fog_share(position.z)) : radiance;
}
