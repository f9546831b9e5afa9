// The tests that nozzles and fires share. Needs `pass.view` and `pass.range`.
#include "plumes/pose.glsl"

// False if it is hidden or beyond the view distance.
bool is_shown(Pose pose) {
    if (pose.scale <= 0.0 || length((cell_offset(pose.cell) + pose.position).xz) > pass.range.view_distance)
        return false;
    return pose.model == NOT_DRAWN || pass.range.model_records.at[pose.model].regular.offset != NOT_DRAWN;
}

bool sphere_in_view(vec3 center, float radius) {
    vec2 low = pass.view.principal / pass.view.focal;
    vec2 high = vec2(pass.view.size) / pass.view.focal - low;
    vec4 slopes = vec4(low, high);
    vec4 inside = vec4(center.xy, -center.xy) + slopes * center.z;
    return center.z > -radius && all(greaterThan(inside, -radius * sqrt(1.0 + slopes * slopes)));
}
