// Writes the visibility buffer. Needs `pass.view`, `pass.drawn` and `pass.target`.
#include "visibility/payload.glsl"

// Of surfaces at exactly one depth, the greatest identity wins. Whoever meets or displaces an equal depth holds both
// candidates, and sees to it that the pixel ends with the better of them or with something better still.
void settle_tie(uint pixel, uint64_t mine, uint64_t met) {
    uint64_t best = identity(uint(mine)) > identity(uint(met)) ? mine : met;
    uint64_t current = max(mine, met);
    while (current != best) {
        uint64_t found = atomicCompSwap(pass.target.visibility.at[pixel], current, best);
        if (found == current || found >> 32 != best >> 32 || identity(uint(found)) >= identity(uint(best))) break;
        current = found;
    }
}

// Whether nothing nearer than `depth` has reached the pixel yet. A stale answer only costs an atomic.
bool may_win(uint pixel, float depth) {
    if (pass.target.tallies_overdraw) atomicAdd(pass.target.tally.at[pixel], 1);
    return floatBitsToUint(depth) >= Atomic_uint(pass.target.visibility).at[2 * pixel + 1];
}

// `rasteriser` is one of the `BY_` constants.
void write_pixel(uint pixel, float depth, uint payload, uint rasteriser) {
    if (pass.target.tallies_rasteriser) {
        atomicMax(pass.target.tally.at[pixel], (floatBitsToUint(depth) & ~3u) | rasteriser);
    }
    uint64_t mine = packUint2x32(uvec2(payload, floatBitsToUint(depth)));
    uint64_t met = atomicMax(pass.target.visibility.at[pixel], mine);
    // A shadow map is read for its depth alone, so its ties do not matter.
    if (met >> 32 == mine >> 32 && met != 0 && !pass.view.orthographic) settle_tie(pixel, mine, met);
}
