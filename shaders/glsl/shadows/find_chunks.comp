#version 460
// Lists the chunks that lie in the widest cascade, which holds the others. NODE_LANES invocations share a node's.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    ShadowGrid grid;
    Detail detail;
    In_Node nodes;
    uint node_count;
    In_Node chunks;
    uint chunk_count;
    Append_uint kept;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "shadows/pages.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

bool may_cast(Node node) {
    const uint WIDEST = CASCADES - 1;
    Box box;
    if (!place_node(node, box)) return false;
    // A texel more, so that no rounding can keep an instance and drop its node.
    vec3 extent = sun_extent(box) + 1.0 / pass.grid.cascades[WIDEST].focal;
    Footprint area = texels_under(WIDEST, box.center, extent);
    return is_in_depth_range(box.center, extent) && !has_no_pages(pages_under(WIDEST, area.first, area.last));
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
