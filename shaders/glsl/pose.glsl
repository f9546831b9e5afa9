// Where a nozzle or a fire is, in view space.

vec3 pose_origin(Pose pose) {
    return linear_part(frame.view.view_from_world) * (cell_offset(pose.cell) + pose.position);
}

mat3 pose_axes(Pose pose) {
    return linear_part(frame.view.view_from_world) * decode_rotation(pose.rotation);
}

// False if it is hidden or beyond the view distance.
bool is_shown(Pose pose) {
    if (pose.scale <= 0.0 || length((cell_offset(pose.cell) + pose.position).xz) > frame.view_distance) return false;
    return pose.model == NOT_DRAWN || frame.scene.model_records.at[pose.model].offset != NOT_DRAWN;
}

// Of a point in view space, for a viewport of the picture's size divided by 2^`shrink` and rounded up. A texel of that
// has the ray of the first pixel that it covers.
vec4 overlay_position(vec3 point, uint shrink) {
    float pixels = float(1 << shrink);
    vec2 texel = (point.xy * frame.view.focal + (frame.view.principal + 0.5 * (pixels - 1.0)) * point.z) / pixels;
    return vec4(texel * 2.0 / ceil(vec2(frame.view.size) / pixels) - point.z, 0.01 * frame.view.near, point.z);
}
