// Gives a cluster or an impostor its place in the table that payloads lead into.
//
// Of surfaces at exactly one depth, the greater payload wins. A place follows from a hash of what it is for, and not
// from the order of atomics, so the same one wins in every frame and with every strategy. Only two whose hashes are
// neighbours in the table can change order.
#include "common/noise.glsl"

// The table must have a free place.
uint take_place(Places places, uint hashed) {
    uint place;
    uint fraction;
    umulExtended(hashed, places.count, place, fraction);
    while (true) {
        uint bit = 1u << place % 32;
        uint taken = atomicOr(places.taken.at[place / 32], bit);
        if ((taken & bit) == 0) return place;
        uint free_after = ~(taken | bit - 1);
        place = (place & ~31u) + (free_after != 0 ? findLSB(free_after) : 32);
        place = place < places.count ? place : 0;
    }
}

uint hash_of_cluster(Draw draw, Cluster cluster) {
    uint of_mesh = hash_with(scramble(draw.slot), draw.word & NO_PART);
    return scramble(of_mesh + cluster.number);
}
