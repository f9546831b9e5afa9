#version 460
// Culls one level of the tree, chunks being the lowest. One invocation a node.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"
#include "culling.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint index = group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
    if (push.list != LIST_COUNT) {
        uint children = is_retry(push.list) ? 1 : CHUNK_SLOTS;
        uint entry = input_entry(index / children);
        if (entry == NO_ROOM) return;
        index = In_uint(frame.lists[push.list].address).at[entry] * children + index % children;
    }
    if (index >= frame.scene.tree[push.level].count) return;
    Node node = frame.scene.tree[push.level].nodes.at[index];
    vec3 center = cell_offset(node.cell) + node.center;
    if (node.half_size.x < 0.0 || (node.unlimited == 0 && beyond_view_distance(center, node.half_size + length(center) * 1e-5))) return;

    mat3 turn = linear_part(frame.view.view_from_world);
    Box box = Box(turn * center, mat3(turn[0] * node.half_size.x, turn[1] * node.half_size.y, turn[2] * node.half_size.z));
    uint verdict = judge(box, footprint(box, NODE_MARGIN), SKIP_NODES);
    if (verdict == KEEP) append(LIST_NODES + push.level, index);
    if (verdict == RETRY) append(LIST_RETRY_NODES + push.level, index);
}
