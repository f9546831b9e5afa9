// The shadows of instances that are too far for the shadow maps, as a mean. Needs `pass.shadows`.
#include "common/pass.glsl"
#include "far_field/canopy_grid.glsl"

// The share of the sun that reaches a place, `height` metres above the ground. `place` is along x and z from the eye,
// and `random` is from 0 to 1.
float light_under_canopy(vec2 place, float height, float random) {
    place += pass.shadows.canopy.eye;
    float in_finest = max(abs(place.x), abs(place.y)) / (CANOPY_TEXEL * CANOPY_REACH * (1.0 - CANOPY_RIM * random));
    if (in_finest >= float(1 << CANOPY_LEVELS - 1)) return 1.0;
    uint level = findMSB(uint(in_finest)) + 1;
    vec2 texel = place / canopy_texel_metres(level) + (float(CANOPY_SIDE / 2) - 0.5);
    vec2 corner = floor(texel);
    vec2 sums = vec2(0.0);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 step = ivec2(i & 1, i >> 1);
        CanopyTexel stored = pass.shadows.canopy.texels.at[canopy_index(level, NEAREST_INT(corner) + step)];
        vec2 weights = 1.0 - abs(texel - corner - vec2(step));
        sums += vec2(stored.optical_depth, stored.depth_by_height) * (weights.x * weights.y);
    }
    float above = clamp(1.0 - height * sums.x / max(sums.y, 1e-3), 0.0, 1.0);
    // Most crowns narrow towards the top, so less than that share of their area is above the point.
    return exp(-sums.x / CANOPY_FIXED_POINT * above * above);
}

// The share of a plant's visible points that the plant itself leaves in the sun. All of them are lit when the sun is
// behind the viewer, whose eye lies towards `to_eye`.
float light_within_crown(vec3 to_eye, vec3 to_sun) {
    return 1.0 - 0.4 * sqrt(0.5 * distance(to_eye, to_sun));
}
