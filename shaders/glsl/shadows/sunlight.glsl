// Reads the shadow maps. Needs `pass.shadows`.
#include "common/pass.glsl"
#include "shadows/grid.glsl"

// The share of the four texels around `texel` that `depth` is nearer the sun than.
float lit_share(uint cascade, vec2 texel, float depth) {
    vec2 corner = floor(texel - 0.5);
    vec4 casters;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = NEAREST_INT(corner) + ivec2(i & 1, i >> 1);
        casters[i] = pass.shadows.texels.at[texel_index(pass.shadows.grid.page_shift, cascade, at)];
    }
    vec4 lit = step(casters, vec4(depth));
    vec2 blend = texel - 0.5 - corner;
    vec2 rows = mix(lit.xz, lit.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

// What the maps say of a point.
struct MappedLight {
    // The share of the sun that reaches it.
    float sunlit;
    // From 0 where they hold to 1 beyond them.
    float fading;
};

// `position` is in view space, and `random` from 0 to 1.
MappedLight sunlight(vec3 position, vec3 normal, float random) {
    vec3 point = apply(pass.shadows.sun_from_view, position);
    float radius = pass.shadows.grid.radius;
    uint cascade = CASCADES - 1;
    float focal = pass.shadows.grid.cascades[CASCADES - 1].focal;
    float outer_edge = towards_edge(pass.shadows.grid.cascades[CASCADES - 1], radius, point);
    // The finest cascade that has the point.
    [[unroll]] for (int i = int(CASCADES) - 2; i >= 0; i--) {
        Cascade finer = pass.shadows.grid.cascades[i];
        bool has_point = towards_edge(finer, radius, point) < 1.0 - BLENDED_RIM * random;
        cascade = has_point ? i : cascade;
        focal = has_point ? finer.focal : focal;
    }
    if (outer_edge >= 1.0) return MappedLight(1.0, 1.0);

    // A surface would shadow itself, so the point is lifted towards the sun's side by what the filter reaches across
    // it and by what detail may have moved it.
    normal = linear_part(pass.shadows.sun_from_view) * normal;
    float filter_reach = (0.7 + 2.0 * length(normal.xy)) / focal;
    float lift = min(filter_reach + position.z * pass.shadows.surface_error, float(SHADOW_REACH - 2) / focal);
    point += (normal.z < 0.0 ? normal : -normal) * lift - vec3(0.0, 0.0, 1.0 / focal);
    vec2 texel = point.xy * focal;
    float depth = sun_depth(pass.shadows.grid.depth_range, point.z);
    int samples = pass.shadows.one_sample ? 1 : 4;
    float lit = 0.0;
    for (int i = 0; i < samples; i++) {
        vec2 offset = pass.shadows.one_sample ? vec2(fract(random * 7.0), random) : vec2(i & 1, i >> 1);
        lit += lit_share(cascade, texel + offset - 0.5, depth);
    }
    return MappedLight(lit / float(samples), smoothstep(0.85, 1.0, outer_edge));
}
