#version 460
// Builds one level of the depth pyramid: the farthest of 4 × 4 pixels, or of 4 × 4 texels of the level below.
// Sizes round up and reads are clamped, so no row or column is left out.
#include "common.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    PyramidLevel level = frame.pyramid[push.level];
    uvec2 at = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(at, level.size))) return;
    bool pixels = push.level == 0;
    PyramidLevel below = frame.pyramid[max(push.level, 1) - 1];
    uvec2 size = pixels ? frame.view.size : below.size;
    In_float source = In_float(pixels ? uint64_t(frame.visibility) + 4 : uint64_t(below.texels));
    float farthest = 1.0;
    [[unroll]] for (uint i = 0; i < 16; i++) {
        uvec2 from = min(at * 4 + uvec2(i % 4, i / 4), size - 1);
        farthest = min(farthest, source.at[(from.y * size.x + from.x) << uint(pixels)]);
    }
    level.texels.at[at.y * level.size.x + at.x] = farthest;
}
