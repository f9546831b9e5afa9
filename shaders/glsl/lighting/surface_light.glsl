// What shading and blending share: the light that a point sends to the eye, through the air. Needs `pass.view`,
// `pass.scene`, `pass.drawn`, `pass.daylight`, `pass.environment`, `pass.lights` and `pass.shadows`.

// False for a plain picture, whose shader is then much smaller.
layout(constant_id = 0) const bool HAS_EFFECTS = true;

// Whether the world has a terrain or a far field.
layout(constant_id = 4) const bool HAS_LAND = true;

#include "common/color.glsl"
#include "lighting/material.glsl"
#include "lighting/fog.glsl"
#include "lighting/reflection.glsl"
#include "lights/local_light.glsl"
#include "post/tone.glsl"
#include "shadows/far_sunlight.glsl"
#include "shadows/sunlight.glsl"

vec3 through_air(vec3 radiance, vec3 opacity, vec3 position, vec3 to_eye) {
    Sky sky = pass.daylight.sky;
    // As thick as a shallow layer makes it, so that the ground stays clear from high above.
    float air_depth = pass.daylight.air_depth;
    float air = max(length(position) - pass.view.near, 0.0) / (1.0 + 3.5 * abs(elevation(position)) / air_depth);
    float sunward = 0.5 - 0.5 * dot(to_eye, sky.glow_direction);
    vec3 haze = sky.horizon + sky.afterglow * (0.5 * sunward * sunward * sunward);
    return mix(haze * opacity, radiance, exp(-air / air_depth * vec3(0.75, 0.9, 1.15)));
}

// The share of the sun that reaches a point.
float sunlit_share(SurfacePoint point, vec3 position, float random) {
    MappedLight mapped = sunlight(position, point.normal, random);
    float beyond = 1.0;
    if (HAS_LAND && mapped.fading > 0.0) beyond = far_sunlight(point, position, random);
    return mix(mapped.sunlit, beyond, mapped.fading);
}

// What a point does to the light that reaches the eye.
struct PointLight {
    vec3 radiance;
    // The share of the light from behind it that comes through.
    vec3 passed;
};

// Triangles, impostors and darts all hold an unlit surface as a black metal that no sky reaches.
bool is_unlit(Surface surface) {
    return surface.occlusion == 0.0 && surface.metallic == 1.0 && surface.base_color == vec3(0.0);
}

// The light that the picture shows as this linear colour.
vec3 light_shown_as(vec3 color) {
    return shown_as(color, pass.daylight.sky.exposure, pass.daylight.curve);
}

// The reverse.
vec3 color_of_light(vec3 radiance) {
    return apply_curve(radiance, pass.daylight.sky.exposure, pass.daylight.curve);
}

// `position` is in view space.
PointLight light_at(SurfacePoint point, Finish finish, vec3 position, ivec2 pixel) {
    Surface surface = point.surface;
    vec3 to_eye = -normalize(position);
    vec3 to_sun = pass.daylight.sky.sun_direction;
    if (!HAS_EFFECTS || !pass.daylight.leaf_light) surface.translucency = 0.0;
    bool takes_sun = surface.translucency > 0.0 || dot(point.normal, to_sun) > 0.0;
    float sunlit = 1.0;
    if (HAS_EFFECTS && pass.shadows.enabled && takes_sun) sunlit = sunlit_share(point, position, dither(vec2(pixel)));
    Reflector reflector = reflector_of(surface, finish, point.normal, to_eye);
    vec3 radiance = reflected_ray(reflector, to_sun) * (pass.daylight.sky.sun_color * sunlit);
    radiance += reflected_sky(reflector) * surface.occlusion + surface.emissive;
    if (HAS_LIGHTS && !is_unlit(surface)) radiance += local_light(reflector, position, pixel);
    if (pass.daylight.has_unlit && is_unlit(surface)) radiance = light_shown_as(surface.emissive);
    // What comes through has its haze and its fog already.
    vec3 opacity = HAS_DETAIL_MAPS ? 1.0 - reflector.passed : vec3(1.0);
    if (HAS_EFFECTS && pass.daylight.atmosphere) radiance = through_air(radiance, opacity, position, to_eye);
    if (has_fog()) radiance = mix(radiance, pass.daylight.fog.color * opacity, fog_share(position.z));
    return PointLight(radiance, 1.0 - opacity);
}
