#version 460
// Finds the joints of each exact pose from its nodes, and its bounds from those. One workgroup a pose.
// `assets/src/animation/extents.rs` finds the bounds of a baked pose in the same way.
#include "common/prelude.glsl"

struct Parameters {
    Scene scene;
    Entries_PoseTask tasks;
    Out_PoseCell cells;
};

#include "animation/cells.glsl"
#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "residency/geometry.glsl"
#include "visibility/box.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

// The bounds must hold the vertices however a shader rounds them.
const float SLACK = 1e-5;

// Of some joints' vertices.
struct Extent {
    vec3 low;
    vec3 high;
    // How far they have moved at most.
    float shift;
};

shared Extent of_lanes[gl_WorkGroupSize.x];

Extent joined(Extent a, Extent b) {
    return Extent(min(a.low, b.low), max(a.high, b.high), max(a.shift, b.shift));
}

Extent extent_of(JointRecord joint, Affine map) {
    vec3 center = apply(map, joint.center);
    vec3 half_size = reach(scale_columns(linear_part(map), joint.half_size));
    vec3 shift = abs(center - joint.center) + reach(scale_columns(linear_part(map) - mat3(1.0), joint.half_size));
    return Extent(center - half_size, center + half_size, length(shift));
}

void store_head(uint first_cell, Extent whole, float morph_reach) {
    if (whole.low.x > whole.high.x) whole = Extent(vec3(0.0), vec3(0.0), 0.0);
    float shift = whole.shift + morph_reach;
    float slack = SLACK * (length(max(abs(whole.low), abs(whole.high))) + shift);
    pass.cells.at[first_cell].values = vec4((whole.low + whole.high) / 2.0, shift + slack);
    pass.cells.at[first_cell + 1].values = vec4((whole.high - whole.low) / 2.0 + slack, 0.0);
}

void main() {
    uint entry = entry_at(pass.tasks.head, group_index());
    if (entry == NO_ENTRY) return;
    PoseTask task = pass.tasks.entries.at[entry];
    RigHeader rig = In_RigHeader(geometry_at(task.rig)).at[0];
    In_RigNodeRecord nodes = In_RigNodeRecord(geometry_at(task.rig + rig.nodes));
    uint lane = LANE_INDEX;
    Extent extent = Extent(vec3(1e30), vec3(-1e30), 0.0);
    for (uint index = lane; index < rig.joint_count; index += gl_WorkGroupSize.x) {
        JointRecord joint = In_JointRecord(geometry_at(task.rig + rig.joints)).at[index];
        Affine map = joint.node_from_mesh;
        for (uint node = joint.node; node != NO_NODE; node = nodes.at[node].parent) {
            map = compose(load_affine(pass.cells, task.first_cell + node_cell(rig, node)), map);
        }
        store_affine(pass.cells, task.first_cell + joint_cell(index), map);
        if (joint.half_size.x >= 0.0) extent = joined(extent, extent_of(joint, map));
    }
    of_lanes[lane] = extent;
    barrier();
    if (lane != 0) return;
    [[dont_unroll]] for (uint other = 1; other < min(gl_WorkGroupSize.x, rig.joint_count); other++) {
        extent = joined(extent, of_lanes[other]);
    }
    store_head(task.first_cell, extent, rig.morph_reach);
}
