// Writes the visibility buffer. Needs `pass.target`.
#include "common/pass.glsl"
#include "common/profile.glsl"
#include "visibility/bands.glsl"

// False unless the frame is a diagram that the rasterisers count for.
layout(constant_id = 1) const bool TALLIES = true;

// False only if something nearer than `depth` has reached the pixel. It looks only where that can save more than the
// load costs: an alpha test, or a slow atomic.
bool may_win(uint pixel, float depth) {
    if (TALLIES && pass.target.tallies_overdraw) atomicAdd(pass.target.tally.at[pixel], 1);
#ifndef ALPHA_TEST
    if (!HAS_SLOW_ATOMICS) return true;
#endif
    return floatBitsToUint(depth) >= Atomic_uint(pass.target.visibility).at[2 * pixel + 1];
}

// Nothing waits for the atomic's result. `rasteriser` is one of the `BY_` constants.
void write_pixel(uint pixel, float depth, uint payload, uint rasteriser) {
    if (TALLIES && pass.target.tallies_rasteriser) {
        atomicMax(pass.target.tally.at[pixel], (floatBitsToUint(depth) & ~3u) | rasteriser);
    }
    atomicMax(pass.target.visibility.at[pixel], packUint2x32(uvec2(payload, floatBitsToUint(depth))));
}
