// The view distance. Needs `pass.view` and `pass.detail`.
#include "common/view.glsl"
#include "visibility/box.glsl"

// From the eye that distances are measured from. `point` is relative to the view's origin, along the world's axes.
vec3 from_detail_eye(vec3 point) {
    return point - pass.detail.eye * view_rotation();
}

// Of a box along the world's axes.
bool beyond_view_distance(vec3 center, vec3 half_size) {
    return length(max(abs(from_detail_eye(center).xz) - half_size.xz, 0.0)) > pass.detail.view_distance;
}

// False if the node is empty or beyond the view distance.
bool place_node(Node node, out Box box) {
    vec3 center = cell_offset(node.cell) + node.center;
    box = Box(view_rotation() * center, scale_columns(view_rotation(), node.half_size));
    bool is_beyond = node.unlimited == 0 && beyond_view_distance(center, node.half_size + length(center) * 1e-5);
    return node.half_size.x >= 0.0 && !is_beyond;
}
