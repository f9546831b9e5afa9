#version 460
// Samples the clips of each exact pose, for its nodes' own transforms and its weights. One workgroup a pose.
#include "common/prelude.glsl"

struct Parameters {
    Scene scene;
    Entries_PoseTask tasks;
    Out_PoseCell cells;
};

#include "animation/cells.glsl"
#include "animation/keys.glsl"
#include "common/dispatch.glsl"
#include "common/lists.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

// From a node to its base.
Affine own_transform(PoseTask task, uint node) {
    vec3 translation = blended_property(task, NODE_PROPERTIES * node, false).xyz;
    vec4 rotation = blended_property(task, NODE_PROPERTIES * node + 1, true);
    vec3 scale = blended_property(task, NODE_PROPERTIES * node + 2, false).xyz;
    mat3 rows = transpose(scale_columns(rotation_matrix(rotation), scale));
    return Affine(vec4(rows[0], translation.x), vec4(rows[1], translation.y), vec4(rows[2], translation.z));
}

void main() {
    uint entry = entry_at(pass.tasks.head, group_index());
    if (entry == NO_ENTRY) return;
    PoseTask task = pass.tasks.entries.at[entry];
    RigHeader rig = In_RigHeader(geometry_at(task.rig)).at[0];
    In_RigNodeRecord nodes = In_RigNodeRecord(geometry_at(task.rig + rig.nodes));
    for (uint node = LANE_INDEX; node < rig.node_count; node += gl_WorkGroupSize.x) {
        Affine own = own_transform(task, node);
        store_affine(pass.cells, task.first_cell + node_cell(rig, node), compose(nodes.at[node].parent_from_base, own));
    }
    for (uint group = LANE_INDEX; group < rig.weight_groups; group += gl_WorkGroupSize.x) {
        vec4 weights = blended_property(task, NODE_PROPERTIES * rig.node_count + group, false);
        pass.cells.at[task.first_cell + weight_cell(rig, group)].values = weights;
    }
}
