// What a surface reflects of the point and spot lights, by the formulas of KHR_lights_punctual. Needs `pass.view`,
// `pass.daylight` and `pass.lights`.
#include "lighting/reflection.glsl"
#include "lights/cube.glsl"

// The share of a light that its shadow maps let through to a point. `way` leads from the light to that.
float unshadowed(uint shadow_cube, vec3 way, vec3 normal, float z, float random) {
    uint side = pass.lights.atlas.side;
    // A surface would shadow itself, so the point is lifted by what the filter reaches across it, and by what detail
    // may have moved it.
    float lift = length(way) * 4.5 / float(side) + z * pass.lights.atlas.surface_error;
    way = (way + normal * (dot(normal, way) < 0.0 ? lift : -lift)) * view_rotation();
    uint face = face_of(way);
    if ((shadow_cube >> 8 + face & 1) == 0) return 1.0;
    vec3 point = to_face(face, way);
    float depth = 1.0 / point.z;
    vec2 texel = (point.xy * depth + 1.0) * (0.5 * float(side)) - 0.5;
    if (pass.lights.atlas.is_jittered) texel += vec2(fract(random * 7.0), random) - 0.5;
    texel = clamp(texel, 0.0, float(side) - 1.001);
    vec2 corner = floor(texel);
    uvec2 place = uvec2(NEAREST_INT(corner));
    uint first = first_texel(side, shadow_cube & 255, face) + place.y * side + place.x;
    In_float texels = pass.lights.atlas.texels;
    vec4 casters = vec4(texels.at[first], texels.at[first + 1], texels.at[first + side], texels.at[first + side + 1]);
    vec4 lit = step(casters, vec4(depth * 1.005));
    vec2 blend = texel - corner;
    vec2 rows = mix(lit.xz, lit.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

// `position` is in view space.
vec3 local_light(Reflector reflector, vec3 position, ivec2 pixel) {
    TileLights tile = TileLights(0, pass.lights.source_count);
    if (pass.lights.has_tiles) {
        // A subgroup lies within one tile. Saying so lets every device read each light once for all its lanes.
        uvec2 at = uvec2(pixel) / LIGHT_TILE_SIDE;
        tile = pass.lights.tiles.at[subgroupBroadcastFirst(at.y * pass.lights.tiles_across + at.x)];
    }
    if (tile.count == 0) return vec3(0.0);
    float random = dither(vec2(pixel));
    vec3 sum = vec3(0.0);
    for (uint index = 0; index < tile.count; index++) {
        uint source = held_below(index, tile.count);
        if (pass.lights.has_tiles) source = pass.lights.listed.at[tile.first + source];
        ViewLight light = pass.lights.sources.at[source];
        vec3 way = position - light.position;
        float squared = max(dot(way, way), 1e-12);
        vec3 to_light = -way * inversesqrt(squared);
        float reached = min(squared / (light.range * light.range), 1.0);
        float in_cone = clamp(light.cone_offset - dot(light.axis, to_light) * light.cone_scale, 0.0, 1.0);
        float share =
            (1.0 - reached * reached) * in_cone * in_cone / max(squared, light.bulb_radius * light.bulb_radius);
        bool is_facing = reflector.translucency > 0.0 || dot(reflector.normal, to_light) > 0.0;
        if (share > 0.0 && is_facing) {
            if (light.shadow_cube != 0) {
                float lit = unshadowed(light.shadow_cube, way, reflector.normal, position.z, random);
                share *= mix(1.0, lit, light.shadow_strength);
            }
            sum += reflected_ray(reflector, to_light) * light.intensity * share;
        }
    }
    return sum;
}
