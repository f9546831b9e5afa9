// Writes and reads the visibility buffer.

Impostor impostor_of(uint payload) {
    return In_Impostor(frame.lists[LIST_IMPOSTORS].address).at[payload - FIRST_IMPOSTOR_PAYLOAD];
}

// The instance's slot in the high word, and the triangle's place in the geometry buffer in the low one.
// Unlike the payload, which follows the order of atomic appends, this is the same in every frame.
uint64_t identity(uint payload) {
    if (payload >= FIRST_IMPOSTOR_PAYLOAD) return packUint2x32(uvec2(0, impostor_of(payload).slot));
    VisibleCluster cluster = visible_cluster(payload >> 7);
    return packUint2x32(uvec2(cluster.geometry + (payload & 127), draw_of(cluster).slot));
}

#ifdef RASTERISER
// Of surfaces at exactly one depth, the greatest identity wins. Whoever meets or displaces an equal depth holds both
// candidates, and sees to it that the pixel ends with the better of them or with something better still.
void settle_tie(uint pixel, uint64_t mine, uint64_t met) {
    uint64_t best = identity(uint(mine)) > identity(uint(met)) ? mine : met;
    uint64_t current = max(mine, met);
    while (current != best) {
        uint64_t found = atomicCompSwap(frame.visibility.at[pixel], current, best);
        if (found == current || found >> 32 != best >> 32 || identity(uint(found)) >= identity(uint(best))) break;
        current = found;
    }
}

// Whether nothing nearer than `depth` has reached the pixel yet. A stale answer only costs an atomic.
bool may_win(uint pixel, float depth) {
    if (frame_has(TALLY_OVERDRAW)) atomicAdd(frame.tally.at[pixel], 1);
    return floatBitsToUint(depth) >= Out_uint(frame.visibility).at[2 * pixel + 1];
}

void write_pixel(uint pixel, float depth, uint payload) {
    if (frame_has(TALLY_RASTERISER)) atomicMax(frame.tally.at[pixel], floatBitsToUint(depth) & ~3u | RASTERISER);
    uint64_t mine = packUint2x32(uvec2(payload, floatBitsToUint(depth)));
    uint64_t met = atomicMax(frame.visibility.at[pixel], mine);
    if (met >> 32 == mine >> 32 && met != 0 && !frame_has(ORTHOGRAPHIC)) settle_tie(pixel, mine, met);
}
#endif
