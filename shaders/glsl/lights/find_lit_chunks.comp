#version 460
// Lists the chunks that are in range of a light with shadows. NODE_LANES invocations share a node's.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    LampCasting casting;
    Detail detail;
    In_Node nodes;
    uint node_count;
    In_Node chunks;
    uint chunk_count;
    Append_uint kept;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "lights/casting.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

bool may_cast(Node node) {
    Box box;
    if (!place_node(node, box)) return false;
    uint cube = 0;
    while (cube < SHADOWED_LIGHTS && faces_touched(cube, box) == 0)
        cube++;
    return cube < SHADOWED_LIGHTS;
}

void main() {
    uint node = item_index() / NODE_LANES;
    if (node >= pass.node_count || !may_cast(pass.nodes.at[node])) return;
    uint end = min((node + 1) * CHUNK_SLOTS, pass.chunk_count);
    for (uint chunk = node * CHUNK_SLOTS + item_index() % NODE_LANES; chunk < end; chunk += NODE_LANES) {
        if (may_cast(pass.chunks.at[chunk])) {
            APPEND(pass.kept, chunk);
        }
    }
}
