// What a surface reflects of the sun and of a smooth sky: GGX with Smith's height-correlated visibility, as glTF
// defines its materials. Directions are in view space. Needs `pass.view` and `pass.daylight`.
#include "lighting/sky.glsl"

const float PI = 3.14159265;

// `sunlit` is the share of the sun that reaches the point.
vec3 reflected_light(Surface surface, vec3 normal, vec3 to_eye, float sunlit) {
    Sky sky = pass.daylight.sky;
    vec3 diffuse = surface.base_color * (1.0 - surface.metallic);
    vec3 head_on = mix(vec3(0.04), surface.base_color, surface.metallic);
    float roughness = clamp(surface.roughness, 0.06, 1.0);
    float alpha = roughness * roughness;
    vec3 halfway = normalize_or(to_eye + sky.sun_direction, normal);
    float to_sun = max(dot(normal, sky.sun_direction), 0.0);
    float facing = max(abs(dot(normal, to_eye)), 1e-4);
    float aligned = dot(normal, halfway);
    float spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    float shadowing = mix(2.0 * to_sun * facing, to_sun + facing, alpha);
    float specular = alpha * alpha / (2.0 * PI * spread * spread * shadowing);
    float grazing = 1.0 - max(dot(to_eye, halfway), 0.0);
    float grazing_squared = grazing * grazing;
    vec3 fresnel = mix(head_on, vec3(1.0), grazing_squared * grazing_squared * grazing);
    vec3 direct = mix(diffuse / PI, vec3(specular), fresnel) * to_sun;

    // A leaf passes on yellower light than it reflects, and most of it straight ahead.
    float behind = max(-dot(normal, sky.sun_direction), 0.0);
    float through = max(-dot(to_eye, sky.sun_direction), 0.0);
    direct += diffuse * vec3(1.1, 1.15, 0.5) * (surface.translucency * behind * (0.16 + 0.35 * through * through));
    direct *= sky.sun_color * sunlit;

    // A rough surface mirrors the same mean sky that lights it diffusely, and brightens less towards its rim.
    vec3 around = mix(sky.ground, sky.skylight, elevation(normal) * 0.5 + 0.5);
    vec3 mirrored = mix(sky_gradient(reflect(-to_eye, normal)), around, roughness);
    float rim = (1.0 - facing) * (1.0 - facing);
    vec3 reflectance = mix(head_on, max(head_on, 1.0 - roughness), rim * rim * (1.0 - facing)) * (1.0 - 0.4 * alpha);
    return direct + (diffuse * around + reflectance * mirrored) * surface.occlusion + surface.emissive;
}
