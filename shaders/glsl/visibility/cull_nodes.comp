#version 460
// Walks down the tree to the chunks that may be visible. NODE_LANES invocations each test a node of the top level, and
// then share its chunks, so that the whole walk is one pass.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Culling culling;
    Detail detail;
    In_Node nodes;
    uint node_count;
    In_Node chunks;
    uint chunk_count;
    // In the late phase, what is tested again.
    Entries_uint candidates;
    // They are chunks, and have an invocation each.
    bool are_chunks;
    Append_uint kept;
    Append_uint retried_nodes;
    Append_uint retried_chunks;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/culling.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

uint judge_node(Node node) {
    Box box;
    return place_node(node, box) ? judge(box, footprint(box, NODE_MARGIN)) : OUTSIDE;
}

// NO_ENTRY if there is none at that place.
uint candidate(uint place) {
    if (!pass.culling.is_late) return place;
    uint entry = entry_at(pass.candidates.head, place);
    return entry == NO_ENTRY ? NO_ENTRY : pass.candidates.entries.at[entry];
}

void main() {
    uint found = candidate(pass.are_chunks ? item_index() : item_index() / NODE_LANES);
    if (found >= (pass.are_chunks ? pass.chunk_count : pass.node_count)) return;
    uint first = found;
    uint end = found + 1;
    if (!pass.are_chunks) {
        uint lane = item_index() % NODE_LANES;
        uint verdict = judge_node(pass.nodes.at[found]);
        if (verdict == RETRY && lane == 0) {
            APPEND(pass.retried_nodes, found);
        }
        if (verdict != KEEP) return;
        first = found * CHUNK_SLOTS + lane;
        end = min((found + 1) * CHUNK_SLOTS, pass.chunk_count);
    }
    for (uint chunk = first; chunk < end; chunk += NODE_LANES) {
        uint verdict = judge_node(pass.chunks.at[chunk]);
        if (verdict == KEEP) {
            APPEND(pass.kept, chunk);
        }
        if (verdict == RETRY) {
            APPEND(pass.retried_chunks, chunk);
        }
    }
}
