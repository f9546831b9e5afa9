// What a surface reflects of a light and of a smooth sky: GGX with Smith's height-correlated visibility, as glTF
// defines its materials. Directions are in view space. Needs `pass.view`, `pass.daylight` and `pass.environment`.
#include "lighting/environment.glsl"
#include "lighting/material.glsl"
#include "lighting/sky.glsl"

const float PI = 3.14159265;
// No surface is smoother, so that a light's glint is never smaller than a pixel.
const float LEAST_ROUGHNESS = 0.06;

// What a point's reflections of all lights have in common.
struct Reflector {
    vec3 normal;
    vec3 to_eye;
    // The cosine between those two.
    float facing;
    vec3 diffuse;
    // The shares that it mirrors.
    vec3 head_on;
    float grazing;
    float roughness;
    float translucency;
    // The share that its clearcoat mirrors, and so keeps from what is under it.
    float coat;
    float coat_roughness;
    // The share of the light from straight behind that comes through.
    vec3 passed;
};

// Schlick's weight of the grazing reflectance.
float fresnel_weight(float cosine) {
    float rest = 1.0 - cosine;
    float squared = rest * rest;
    return squared * squared * rest;
}

Reflector reflector_of(Surface surface, Finish finish, vec3 normal, vec3 to_eye) {
    Reflector it;
    it.normal = normal;
    it.to_eye = to_eye;
    it.facing = max(abs(dot(normal, to_eye)), 1e-4);
    vec3 entering = surface.base_color * (1.0 - surface.metallic);
    it.diffuse = entering * (1.0 - finish.transmission);
    it.head_on = mix(finish.head_on, surface.base_color, surface.metallic);
    it.grazing = HAS_DETAIL_MAPS ? mix(finish.grazing, 1.0, surface.metallic) : 1.0;
    it.roughness = clamp(surface.roughness, LEAST_ROUGHNESS, 1.0);
    it.translucency = surface.translucency;
    float rim = fresnel_weight(it.facing);
    it.coat = finish.clearcoat * mix(0.04, 1.0, rim);
    it.coat_roughness = max(finish.clearcoat_roughness, LEAST_ROUGHNESS);
    it.passed =
        entering * finish.transmission * (1.0 - mix(finish.head_on, vec3(finish.grazing), rim)) * (1.0 - it.coat);
    return it;
}

bool has_coat(Reflector it) {
    return HAS_DETAIL_MAPS && it.coat > 0.0;
}

// The arguments after the first are the normal's cosines to the halfway direction, the light and the eye.
float specular_lobe(float roughness, float aligned, float lit, float facing) {
    float alpha = roughness * roughness;
    float spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    float shadowing = mix(2.0 * lit * facing, lit + facing, alpha);
    return alpha * alpha / (2.0 * PI * spread * spread * shadowing);
}

// The radiance for each unit of irradiance from one direction.
vec3 reflected_ray(Reflector it, vec3 to_light) {
    vec3 halfway = normalize_or(it.to_eye + to_light, it.normal);
    float cosine = dot(it.normal, to_light);
    float lit = max(cosine, 0.0);
    float aligned = dot(it.normal, halfway);
    vec3 fresnel = mix(it.head_on, vec3(it.grazing), fresnel_weight(max(dot(it.to_eye, halfway), 0.0)));
    vec3 reflected = mix(it.diffuse / PI, vec3(specular_lobe(it.roughness, aligned, lit, it.facing)), fresnel);
    if (has_coat(it))
        reflected = mix(reflected, vec3(specular_lobe(it.coat_roughness, aligned, lit, it.facing)), it.coat);

    // A leaf passes on yellower light than it reflects, and most of it straight ahead.
    float through = max(-dot(it.to_eye, to_light), 0.0);
    float passed = it.translucency * max(-cosine, 0.0) * (0.16 + 0.35 * through * through);
    return reflected * lit + it.diffuse * vec3(1.1, 1.15, 0.5) * passed;
}

// A rough surface mirrors the same mean sky, `around` it, that lights it diffusely.
vec3 mirrored_sky(Reflector it, float roughness, vec3 around) {
    vec3 direction = reflect(-it.to_eye, it.normal);
    if (has_environment()) return environment_mirrored(direction, roughness);
    return mix(sky_gradient(direction), around, roughness);
}

vec3 reflected_sky(Reflector it) {
    vec3 around = mix(pass.daylight.sky.ground, pass.daylight.sky.skylight, elevation(it.normal) * 0.5 + 0.5);
    if (has_environment()) around = environment_around(it.normal);
    // A rough surface brightens less towards its rim.
    vec3 at_rim = max(it.head_on, it.grazing * (1.0 - it.roughness));
    float rim = (1.0 - it.facing) * (1.0 - it.facing);
    vec3 reflectance =
        mix(it.head_on, at_rim, rim * rim * (1.0 - it.facing)) * (1.0 - 0.4 * it.roughness * it.roughness);
    vec3 reflected = it.diffuse * around + reflectance * mirrored_sky(it, it.roughness, around);
    if (has_coat(it)) reflected = mix(reflected, mirrored_sky(it, it.coat_roughness, around), it.coat);
    return reflected;
}
