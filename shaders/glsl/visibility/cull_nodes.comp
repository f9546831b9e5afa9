#version 460
// Culls one level of the tree, chunks being the lowest. One invocation a node.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Culling culling;
    // The whole level.
    In_Node nodes;
    uint node_count;
    // The nodes of the level above that passed, or those of this level that are tested again.
    Entries_uint candidates;
    // How many nodes each candidate stands for. At 0 there are no candidates, and every node is tested.
    uint nodes_per_candidate;
    Append_uint kept;
    Append_uint retries;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/culling.glsl"

layout(local_size_x = GROUP_SIZE) in;

// NO_ENTRY if this invocation has none.
uint find_node() {
    uint each = pass.nodes_per_candidate;
    if (each == 0) return item_index();
    uint entry = entry_at(pass.candidates.head, item_index() / each);
    return entry == NO_ENTRY ? NO_ENTRY : pass.candidates.entries.at[entry] * each + item_index() % each;
}

void main() {
    uint index = find_node();
    if (index >= pass.node_count) return;
    Node node = pass.nodes.at[index];
    if (node.half_size.x < 0.0) return;
    vec3 center = cell_offset(node.cell) + node.center;
    if (node.unlimited == 0 && beyond_view_distance(center, node.half_size + length(center) * 1e-5)) return;

    Box box = Box(view_rotation() * center, scale_columns(view_rotation(), node.half_size));
    uint verdict = judge(box, footprint(box, NODE_MARGIN));
    if (verdict == KEEP) {
        APPEND(pass.kept, index);
    }
    if (verdict == RETRY) {
        APPEND(pass.retries, index);
    }
}
