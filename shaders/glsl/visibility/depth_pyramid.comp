#version 460
// Builds one level of the depth pyramid: the farthest of 4 × 4 pixels, or of 4 × 4 texels of the level below.
// Sizes round up and reads are clamped, so no row or column is left out.
#include "common/prelude.glsl"

struct Parameters {
    // The first level is made from the visibility buffer, and the others from `below`.
    bool is_first;
    In_uint64_t visibility;
    In_float below;
    uvec2 source_size;
    Out_float texels;
    uvec2 size;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(at, pass.size))) return;
    // A pixel's depth is the second of its two words.
    In_float source = In_float(pass.is_first ? uint64_t(pass.visibility) + 4 : uint64_t(pass.below));
    uint stride_shift = uint(pass.is_first);
    float farthest = 1.0;
    [[unroll]] for (uint i = 0; i < 16; i++) {
        uvec2 from = min(at * 4 + uvec2(i % 4, i / 4), pass.source_size - 1);
        farthest = min(farthest, source.at[(from.y * pass.source_size.x + from.x) << stride_shift]);
    }
    pass.texels.at[at.y * pass.size.x + at.x] = farthest;
}
