#version 460
// Builds the depth pyramid. An invocation finds the farthest of 4 × 4 pixels, and carries it up the levels for as long
// as it is the farthest there. Sizes round up and reads are clamped, so no row or column is left out.
#include "common/prelude.glsl"

struct Parameters {
    In_uint64_t visibility;
    uvec2 picture_size;
    // The bits of floats. All but the first level start as the nearest depth.
    Atomic_uint levels[PYRAMID_LEVELS];
};

#include "common/pass.glsl"
#include "common/grid.glsl"
#include "visibility/bands.glsl"

void main() {
    uvec2 at = uvec2(grid_place());
    uvec2 size = (pass.picture_size + 3) / 4;
    if (any(greaterThanEqual(at, size))) return;
    uint farthest = floatBitsToUint(1.0);
    [[unroll]] for (uint i = 0; i < 16; i++) {
        uvec2 from = min(at * 4 + uvec2(i % 4, i / 4), pass.picture_size - 1);
        // A pixel's depth is the second of its two words.
        farthest = min(farthest, In_uint(pass.visibility).at[2 * band_index(pass.picture_size.x, from) + 1]);
    }
    pass.levels[0].at[at.y * size.x + at.x] = farthest;
    [[unroll]] for (uint level = 1; level < PYRAMID_LEVELS; level++) {
        at /= 4;
        size = (size + 3) / 4;
        uint texel = at.y * size.x + at.x;
        // Whoever has put a farther depth here carries that on.
        if (pass.levels[level].at[texel] <= farthest) return;
        atomicMin(pass.levels[level].at[texel], farthest);
    }
}
