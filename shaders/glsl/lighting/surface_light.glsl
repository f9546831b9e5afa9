// What shading and blending share: the light that a point sends to the eye, through the air. Needs `pass.view`,
// `pass.scene`, `pass.drawn`, `pass.daylight` and `pass.shadows`.

// False for a plain picture, whose shader is then much smaller.
layout(constant_id = 0) const bool HAS_EFFECTS = true;

// Whether the world has a terrain or a far field.
layout(constant_id = 4) const bool HAS_LAND = true;

#include "common/color.glsl"
#include "lighting/material.glsl"
#include "lighting/fog.glsl"
#include "lighting/reflection.glsl"
#include "shadows/far_sunlight.glsl"
#include "shadows/sunlight.glsl"

vec3 through_air(vec3 radiance, vec3 position, vec3 to_eye) {
    Sky sky = pass.daylight.sky;
    // As thick as a shallow layer makes it, so that the ground stays clear from high above.
    float air_depth = pass.daylight.air_depth;
    float air = length(position) / (1.0 + 3.5 * abs(elevation(position)) / air_depth);
    float sunward = 0.5 - 0.5 * dot(to_eye, sky.sun_direction);
    vec3 haze = sky.horizon + sky.afterglow * (0.5 * sunward * sunward * sunward);
    return mix(haze, radiance, exp(-air / air_depth * vec3(0.75, 0.9, 1.15)));
}

// The share of the sun that reaches a point.
float sunlit_share(SurfacePoint point, vec3 position, float random) {
    MappedLight mapped = sunlight(position, point.normal, random);
    float beyond = 1.0;
    if (HAS_LAND && mapped.fading > 0.0) beyond = far_sunlight(point, position, random);
    return mix(mapped.sunlit, beyond, mapped.fading);
}

// `position` is in view space.
vec3 light_at(SurfacePoint point, vec3 position, ivec2 pixel) {
    Surface surface = point.surface;
    vec3 normal = point.normal;
    vec3 to_eye = -normalize(position);
    if (!HAS_EFFECTS || !pass.daylight.leaf_light) surface.translucency = 0.0;
    bool takes_sun = surface.translucency > 0.0 || dot(normal, pass.daylight.sky.sun_direction) > 0.0;
    float sunlit = 1.0;
    if (HAS_EFFECTS && pass.shadows.enabled && takes_sun) sunlit = sunlit_share(point, position, dither(vec2(pixel)));
    vec3 radiance = reflected_light(surface, normal, to_eye, sunlit);
    if (HAS_EFFECTS && pass.daylight.atmosphere) radiance = through_air(radiance, position, to_eye);
    return has_fog() ? mix(radiance, pass.daylight.fog.color, fog_share(position.z)) : radiance;
}
