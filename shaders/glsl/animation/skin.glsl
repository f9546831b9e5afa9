// Moves a vertex into a pose. `assets/src/animation/pose.rs` does the same for cooking. Needs `pass.scene`.
#include "animation/stance.glsl"

// What a pose changes of a vertex. The directions may have any length.
struct Bent {
    vec3 position;
    vec3 normal;
    vec3 tangent;
};

// Morphs one of a cluster's vertices, and then moves it by its joints. Every shader gets the same bits of its position.
Bent bend(uint rig, uint pose, VisibleCluster cluster, uint vertex, Bent bound) {
    In_RigHeader header = In_RigHeader(geometry_at(rig));
    uint binding_index = pass.scene.geometry.at[cluster.geometry - 1 - vertex];
    In_BindingRecord bindings = In_BindingRecord(geometry_at(rig + header.at[0].bindings));
    uint64_t joints = pose_address(pose) + 4 * POSE_HEAD_WORDS;
    precise vec3 position = bound.position;
    if (header.at[0].weight_groups > 0) {
        In_float weights = In_float(joints + 4 * AFFINE_WORDS * header.at[0].joint_count);
        In_MorphRecord morphs = In_MorphRecord(geometry_at(rig + bindings.at[binding_index].morphs));
        uint morph_count = bindings.at[binding_index].morph_count;
        for (uint index = 0; index < morph_count; index++) {
            MorphRecord morph = morphs.at[index];
            position += morph.position * weights.at[morph.target];
            bound.normal += morph.normal * weights.at[morph.target];
        }
    }

    precise vec3 sum = vec3(0.0);
    vec3 normal = vec3(0.0);
    vec3 tangent = vec3(0.0);
    uvec4 influences = bindings.at[binding_index].influences;
    [[dont_unroll]] while ((influences.x & 0xffff) != 0) {
        Affine joint = In_Affine(joints).at[influences.x >> 16];
        precise float weight = float(influences.x & 0xffff) * (1.0 / 65535.0);
        mat3 axes = linear_part(joint);
        sum += apply(joint, position) * weight;
        normal +=
            mat3(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1])) * bound.normal * weight;
        tangent += axes * bound.tangent * weight;
        influences = uvec4(influences.yzw, 0);
    }
    return Bent(sum, normal, tangent);
}

// In a posed draw's own pose.
Bent bend(Draw draw, VisibleCluster cluster, uint vertex, Bent bound) {
    Stance stance = stance_of(draw);
    return bend(stance.rig, stance.pose, cluster, vertex, bound);
}

// Its position is in the draw's pose, if that has one. Its normal is as it was cooked.
ClusterVertex posed_vertex(VisibleCluster cluster, Draw draw, uint vertex) {
    ClusterVertex found = cluster_vertex(cluster, vertex);
    if (is_posed(draw))
        found.position = bend(draw, cluster, vertex, Bent(found.position, vec3(0.0), vec3(0.0))).position;
    return found;
}
