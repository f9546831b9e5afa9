// What shading needs of a pose: a triangle's corners, and where a point was in the last frame. Needs `pass.view` and
// `pass.scene`.
#include "animation/skin.glsl"
#include "residency/instance.glsl"

// Moves a corner of a triangle and its `normal` into the draw's pose, if that has one.
void pose_corner(VisibleCluster cluster, Draw draw, uint vertex, inout vec3 position, inout vec3 normal) {
    if (!is_posed(draw)) return;
    Bent bent = bend(draw, cluster, vertex, Bent(position, normal, vec3(0.0)));
    position = bent.position;
    normal = normalize_or(bent.normal, vec3(0.0));
}

// Likewise for the tangents of a triangle's corners.
void pose_tangents(VisibleCluster cluster, Draw draw, uvec3 vertices, inout mat3 tangents) {
    if (!is_posed(draw)) return;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        Bent bent = bend(draw, cluster, vertices[i], Bent(vec3(0.0), vec3(0.0), tangents[i]));
        tangents[i] = normalize_or(bent.tangent, tangents[i]);
    }
}

// From a point of a posed draw to where it was in the last frame, in view space. The point is at these `weights` of a
// triangle, and `point` is where that is now, in the model's space.
vec3 pose_swing(VisibleCluster cluster, Draw draw, uvec3 vertices, vec3 weights, vec3 point) {
    Stance stance = stance_of(draw);
    vec3 last = point;
    if (stance.last_pose != stance.pose) {
        last = vec3(0.0);
        [[dont_unroll]] for (uint i = 0; i < 3; i++) {
            Bent bound = Bent(cluster_vertex(cluster, vertices.x).position, vec3(0.0), vec3(0.0));
            last += bend(stance.rig, stance.last_pose, cluster, vertices.x, bound).position * weights.x;
            vertices = vertices.yzx;
            weights = weights.yzx;
        }
    }
    last = heading_of(stance.last_travel) * last + place_on_circuit(stance.last_travel - stance.travel);
    return linear_part(draw.view_from_model) * (last * heading_of(stance.travel) - point);
}

// The stance of a slot's regular version. It is at its origin and has not moved if that has no rig.
Stance stance_of_slot(uint slot) {
    const vec4 HOME = vec4(0.0, 0.0, 0.0, 1.0);
    uint index = slot == NOT_DRAWN ? NO_ENTRY : first_stance(slot);
    if (index == NO_ENTRY) return Stance(0, 0, 0, 0, HOME, HOME, 0, 0.0, uvec2(0));
    return pass.scene.stances.entries.at[index];
}

// Whether the instance has changed its pose, or gone along its circuit, since the last frame.
bool has_stirred(uint slot) {
    if (!IS_ANIMATED) return false;
    Stance stance = stance_of_slot(slot);
    return stance.last_pose != stance.pose || stance.last_travel != stance.travel;
}

// Turns an impostor's `normal` with its circuit, and returns its swing along that. The normal has been scaled but not
// yet turned with the instance.
vec3 follow_circuit(uint slot, inout vec3 normal) {
    if (!IS_ANIMATED) return vec3(0.0);
    Stance stance = stance_of_slot(slot);
    vec3 scale = pass.scene.scales.at[slot];
    normal = scaled_heading(stance.travel, scale) * normal;
    return view_rotation() * (instance_rotation(slot) * (scale * place_on_circuit(stance.last_travel - stance.travel)));
}
