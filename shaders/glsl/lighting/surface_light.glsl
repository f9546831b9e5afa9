// What shading and blending share: the light that a point sends to the eye, through the air. Needs `pass.view`,
// `pass.scene`, `pass.drawn`, `pass.daylight` and `pass.shadows`.

// False for a plain picture, whose shader is then much smaller.
layout(constant_id = 0) const bool HAS_EFFECTS = true;

#include "common/color.glsl"
#include "lighting/material.glsl"
#include "lighting/fog.glsl"
#include "lighting/reflection.glsl"
#include "shadows/sunlight.glsl"

// Over this many metres, clear air takes 63% of a surface's contrast.
const float AIR_DEPTH = 3500.0;

vec3 through_air(vec3 radiance, vec3 position, vec3 to_eye) {
    Sky sky = pass.daylight.sky;
    // As thick as a layer 1 km deep makes it, so that the ground stays clear from high above.
    float air = length(position) / (1.0 + abs(elevation(position)) / 1000.0);
    float sunward = 0.5 - 0.5 * dot(to_eye, sky.sun_direction);
    vec3 haze = sky.horizon + sky.afterglow * (0.5 * sunward * sunward * sunward);
    return mix(haze, radiance, exp(-air / AIR_DEPTH * vec3(0.75, 0.9, 1.15)));
}

// `position` is in view space.
vec3 light_at(Surface surface, vec3 position, vec3 normal, ivec2 pixel) {
    vec3 to_eye = -normalize(position);
    if (!HAS_EFFECTS || !pass.daylight.leaf_light) surface.translucency = 0.0;
    bool takes_sun = surface.translucency > 0.0 || dot(normal, pass.daylight.sky.sun_direction) > 0.0;
    float sunlit = 1.0;
    if (HAS_EFFECTS && pass.shadows.enabled && takes_sun) sunlit = sunlight(position, normal, dither(vec2(pixel)));
    vec3 radiance = reflected_light(surface, normal, to_eye, sunlit);
    if (HAS_EFFECTS && pass.daylight.atmosphere) radiance = through_air(radiance, position, to_eye);
    return has_fog() ? mix(radiance, pass.daylight.fog.color, fog_share(position.z)) : radiance;
}
