#version 460
// Sorts the picture's tiles by the dearest material in each, so that each class is shaded by a kernel of its own size.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Drawn drawn;
    In_uint64_t visibility;
    // For each class. A tile is its x in the low half of a word, and its y in the high half.
    Append_uint tiles[MATERIAL_CLASSES];
};

#include "common/append.glsl"
#include "common/grid.glsl"
#include "visibility/depth.glsl"
#include "visibility/payload.glsl"

shared uint tile_flags;

void main() {
    if (gl_LocalInvocationIndex == 0) tile_flags = 0;
    barrier();
    Seen seen = seen_at(seen_index(grid_place()));
    if (seen.depth_bits != 0 && !is_impostor(seen.payload)) {
        uint flags = cluster_of(seen.payload).shape & (TEXTURED | DETAIL_MAPS | HOOKED);
        if (flags != 0) atomicOr(tile_flags, flags);
    }
    barrier();
    if (gl_LocalInvocationIndex != 0) return;
    uint material_class = tile_flags == 0 ? 0 : tile_flags == TEXTURED ? 1 : 2;
    APPEND(pass.tiles[material_class], gl_WorkGroupID.x | gl_WorkGroupID.y << 16);
}
