#version 460
// Finds the depths that each block of pixels shows, those of its blended surfaces included. One invocation a block.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uint64_t visibility;
    Layers layers;
    uvec2 blocks;
    Out_DepthSpan spans;
};

#include "common/grid.glsl"
#include "lights/slices.glsl"
#include "transparency/layers.glsl"
#include "visibility/depth.glsl"

layout(constant_id = 0) const bool HAS_LAYERS = true;

// The sky's `depth` of 0 adds nothing.
DepthSpan with_depth(DepthSpan span, float depth) {
    float z = pass.view.near / depth;
    bool is_sky = depth == 0.0;
    return joined(span, DepthSpan(is_sky ? span.nearest : z, is_sky ? 0.0 : z, is_sky ? 0 : 1u << (slice_of(z) & 31)));
}

void main() {
    ivec2 block = grid_place();
    if (any(greaterThanEqual(block, pass.blocks))) return;
    const int SIDE = int(LIGHT_BLOCK_SIDE);
    DepthSpan span = NO_DEPTHS;
    [[unroll]] for (int i = 0; i < SIDE * SIDE; i++) {
        span = with_depth(span, depth_at(seen_index(block * SIDE + ivec2(i / SIDE, i % SIDE))));
    }
    for (int i = 0; HAS_LAYERS && i < SIDE * SIDE; i++) {
        uint next = pass.layers.first.at[seen_index(block * SIDE + ivec2(i / SIDE, i % SIDE))];
        for (uint count = 0; next != 0 && count < LONGEST_LAYER_LIST; count++) {
            Layer layer = linked_layer(next);
            span = with_depth(span, layer.depth);
            next = layer.next;
        }
    }
    pass.spans.at[block.y * pass.blocks.x + block.x] = span;
}
