// Where a nozzle or a fire is, in view space. Needs `pass.view`.
#include "common/view.glsl"

vec3 pose_origin(Pose pose) {
    return view_rotation() * (cell_offset(pose.cell) + pose.position);
}

mat3 pose_axes(Pose pose) {
    return view_rotation() * decode_rotation(pose.rotation);
}

// The clip position of a point in view space, for an image of the picture's size divided by 2^`shrink` and rounded up.
// A texel of that has the ray of the first pixel that it covers.
vec4 overlay_position(vec3 point, uint shrink) {
    float pixels = float(1 << shrink);
    vec2 texel = (point.xy * pass.view.focal + (pass.view.principal + 0.5 * (pixels - 1.0)) * point.z) / pixels;
    return vec4(texel * 2.0 / ceil(vec2(pass.view.size) / pixels) - point.z, 0.01 * pass.view.near, point.z);
}
