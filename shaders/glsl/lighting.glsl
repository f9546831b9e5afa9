// Sun and sky. Directions are in view space.

const float PI = 3.14159265;

// How far `direction` points up in the world.
float elevation(vec3 direction) {
    return dot(direction, linear_part(frame.view.view_from_world)[1]);
}

vec3 sky_gradient(vec3 direction) {
    float up = elevation(direction), low = 1.0 - abs(up), sunward = 0.5 + 0.5 * dot(direction, frame.sky.sun_direction);
    low *= low;
    low *= low;
    vec3 horizon = frame.sky.horizon + frame.sky.afterglow * (sunward * sunward * sunward * low);
    return up > 0.0 ? mix(frame.sky.zenith, horizon, low) : mix(frame.sky.ground, horizon, low * low * low);
}

vec3 sky(vec3 direction) {
    // The disc is half a degree wide, in a broad glow.
    float away = 1.0 - dot(direction, frame.sky.sun_direction);
    return sky_gradient(direction) + frame.sky.sun_color * (away < 1e-5 && elevation(direction) > 0.0 ? 10.0 : 0.0006 / (away + 0.002));
}

// GGX with Smith's height-correlated visibility, as glTF defines its materials, under the sun and a smooth sky.
// `sunlit` is the share of the sun that reaches the point.
vec3 light(Surface surface, vec3 normal, vec3 to_eye, float sunlit) {
    vec3 diffuse = surface.base_color * (1.0 - surface.metallic);
    vec3 head_on = mix(vec3(0.04), surface.base_color, surface.metallic);
    float roughness = clamp(surface.roughness, 0.06, 1.0), alpha = roughness * roughness;
    vec3 halfway = normalize_or(to_eye + frame.sky.sun_direction, normal);
    float to_sun = max(dot(normal, frame.sky.sun_direction), 0.0), facing = max(abs(dot(normal, to_eye)), 1e-4);
    float aligned = dot(normal, halfway), spread = aligned * aligned * (alpha * alpha - 1.0) + 1.0;
    float shadowing = mix(2.0 * to_sun * facing, to_sun + facing, alpha);
    float specular = alpha * alpha / (2.0 * PI * spread * spread * shadowing);
    float grazing = 1.0 - max(dot(to_eye, halfway), 0.0), squared = grazing * grazing;
    vec3 fresnel = mix(head_on, vec3(1.0), squared * squared * grazing);
    vec3 direct = mix(diffuse / PI, vec3(specular), fresnel) * to_sun;
    // A leaf passes on yellower light than it reflects, and most of it straight ahead.
    float behind = max(-dot(normal, frame.sky.sun_direction), 0.0), through = max(-dot(to_eye, frame.sky.sun_direction), 0.0);
    direct += diffuse * vec3(1.1, 1.15, 0.5) * (surface.translucency * behind * (0.16 + 0.35 * through * through));
    direct *= frame.sky.sun_color * sunlit;

    // A rough surface mirrors the same mean sky that lights it diffusely, and brightens less towards its rim.
    vec3 around = mix(frame.sky.ground, frame.sky.skylight, elevation(normal) * 0.5 + 0.5);
    vec3 mirrored = mix(sky_gradient(reflect(-to_eye, normal)), around, roughness);
    float rim = (1.0 - facing) * (1.0 - facing);
    vec3 reflectance = mix(head_on, max(head_on, 1.0 - roughness), rim * rim * (1.0 - facing)) * (1.0 - 0.4 * alpha);
    return direct + (diffuse * around + reflectance * mirrored) * surface.occlusion + surface.emissive;
}
