// Reads the shadow maps. Needs `pass.shadows`.
#include "common/pass.glsl"

// The share of the four texels around `texel` that `depth` is nearer the sun than.
float lit_share(Cascade cascade, vec2 texel, float depth) {
    // A texel's depth is the second of its two words.
    In_float words = In_float(cascade.texels);
    uvec2 corner = uvec2(texel - 0.5);
    uint first = 2 * (corner.y * pass.shadows.size + corner.x) + 1;
    uint row = 2 * pass.shadows.size;
    vec4 casters = vec4(words.at[first], words.at[first + 2], words.at[first + row], words.at[first + row + 2]);
    vec4 lit = step(casters, vec4(depth));
    vec2 blend = texel - 0.5 - vec2(corner);
    vec2 rows = mix(lit.xz, lit.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

// From 0 in the middle of a cascade to 1 at 8 texels from its edge. `point` is in the sun's view.
float towards_edge(Cascade cascade, vec3 point) {
    float half_size = float(pass.shadows.size) / 2.0;
    vec2 sideways = abs(point.xy * cascade.focal + cascade.principal - half_size);
    vec3 off = vec3(sideways, (point.z - cascade.far) * cascade.focal + half_size) / (half_size - 8.0);
    return max(off.x, max(off.y, off.z));
}

// The share of the sun that reaches a point in view space. `random` is from 0 to 1.
float sunlight(vec3 position, vec3 normal, float random) {
    vec3 point = apply(pass.shadows.sun_from_view, position);
    Cascade cascade = pass.shadows.cascades[CASCADES - 1];
    float outer_edge = towards_edge(cascade, point);
    // The finest cascade that has the point. Near its edge some pixels take the next, so that no seam shows.
    [[unroll]] for (int i = int(CASCADES) - 2; i >= 0; i--) {
        Cascade finer = pass.shadows.cascades[i];
        if (towards_edge(finer, point) < 1.0 - 0.12 * random) cascade = finer;
    }
    if (outer_edge >= 1.0) return 1.0;

    // A surface would shadow itself, so the point is lifted towards the sun's side by what the filter reaches across
    // it and by what detail may have moved it.
    normal = linear_part(pass.shadows.sun_from_view) * normal;
    float filter_reach = (0.7 + 2.0 * length(normal.xy)) / cascade.focal;
    float lift = min(filter_reach + position.z * pass.shadows.surface_error, 6.0 / cascade.focal);
    point += (normal.z < 0.0 ? normal : -normal) * lift - vec3(0.0, 0.0, 1.0 / cascade.focal);
    vec2 texel = point.xy * cascade.focal + cascade.principal;
    float depth = 0.5 + 0.5 * point.z / pass.shadows.near;
    float lit = 0.0;
    if (pass.shadows.one_sample) {
        lit = lit_share(cascade, texel + vec2(fract(random * 7.0), random) - 0.5, depth);
    } else {
        for (int i = 0; i < 4; i++) {
            lit += 0.25 * lit_share(cascade, texel + vec2(i & 1, i >> 1) - 0.5, depth);
        }
    }
    return mix(lit, 1.0, smoothstep(0.85, 1.0, outer_edge));
}
