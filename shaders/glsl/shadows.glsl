// Reads the shadow atlas.

// The share of the four texels around `texel` that `depth` is nearer the sun than.
float lit_share(In_uint texels, vec2 texel, float depth) {
    uvec2 corner = uvec2(texel - 0.5);
    uint first = 2 * (corner.y * frame.look.shadow_size + corner.x) + 1, row = 2 * frame.look.shadow_size;
    vec4 lit = step(uintBitsToFloat(uvec4(texels.at[first], texels.at[first + 2], texels.at[first + row], texels.at[first + row + 2])), vec4(depth));
    vec2 blend = texel - 0.5 - vec2(corner), rows = mix(lit.xz, lit.yw, blend.x);
    return mix(rows.x, rows.y, blend.y);
}

// The share of the sun that reaches a point. `random` is from 0 to 1.
float sunlight(vec3 position, vec3 normal, float random) {
    vec3 point = apply(frame.look.sun_from_view, position);
    float half_size = float(frame.look.shadow_size) / 2.0, edge = 2.0;
    // The finest cascade that has the point. Near its edge some pixels take the next, so that no seam shows.
    Cascade cascade = frame.look.cascades[CASCADES - 1];
    float outer = 0.0;
    [[unroll]] for (int i = int(CASCADES) - 1; i >= 0; i--) {
        Cascade next = frame.look.cascades[i];
        vec3 off = vec3(abs(point.xy * next.focal + next.principal - half_size), (point.z - next.far) * next.focal + half_size) / (half_size - 8.0);
        edge = max(off.x, max(off.y, off.z));
        if (i == CASCADES - 1) outer = edge;
        else if (edge < 1.0 - 0.12 * random) cascade = next;
    }
    if (outer >= 1.0) return 1.0;

    // A surface would shadow itself, so the point is lifted towards the sun's side by what the filter reaches across
    // it and by what detail may have moved it.
    normal = linear_part(frame.look.sun_from_view) * normal;
    float lift = min((0.7 + 2.0 * length(normal.xy)) / cascade.focal + position.z * frame.look.surface_error, 6.0 / cascade.focal);
    point += (normal.z < 0.0 ? normal : -normal) * lift - vec3(0.0, 0.0, 1.0 / cascade.focal);
    vec2 texel = point.xy * cascade.focal + cascade.principal;
    float depth = 0.5 + 0.5 * point.z / frame.look.shadow_near, lit = 0.0;
    if (look_has(LOOK_TEMPORAL)) {
        lit = lit_share(cascade.texels, texel + vec2(fract(random * 7.0), random) - 0.5, depth);
    } else {
        for (int i = 0; i < 4; i++) lit += 0.25 * lit_share(cascade.texels, texel + vec2(i & 1, i >> 1) - 0.5, depth);
    }
    return mix(lit, 1.0, smoothstep(0.85, 1.0, outer));
}
