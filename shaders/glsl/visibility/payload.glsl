// From a pixel's payload to what was drawn there. Needs `pass.drawn`.
#include "common/pass.glsl"

// The values of `RasterTarget.tally`'s low bits.
const uint BY_COMPUTE = 1;
const uint BY_HARDWARE = 2;
const uint BY_IMPOSTOR = 3;

uint triangle_payload(uint cluster_index, uint triangle) {
    return cluster_index << 7 | triangle;
}

bool is_impostor(uint payload) {
    return payload >= FIRST_IMPOSTOR_PAYLOAD;
}

Impostor impostor_of(uint payload) {
    return pass.drawn.impostors.at[payload - FIRST_IMPOSTOR_PAYLOAD];
}

VisibleCluster cluster_of(uint payload) {
    return pass.drawn.clusters.at[payload >> 7];
}

// Within its cluster.
uint triangle_of(uint payload) {
    return payload & 127;
}

Draw draw_of(VisibleCluster cluster) {
    return pass.drawn.draws.at[cluster.draw];
}

// The instance's slot in the high word, and the triangle's place in the geometry buffer in the low one. Unlike the
// payload, which follows the order of atomic appends, this is the same in every frame.
uint64_t identity(uint payload) {
    if (is_impostor(payload)) return packUint2x32(uvec2(0, impostor_of(payload).slot));
    VisibleCluster cluster = cluster_of(payload);
    return packUint2x32(uvec2(cluster.geometry + triangle_of(payload), draw_of(cluster).slot));
}

uint slot_of(uint payload) {
    return uint(identity(payload) >> 32);
}
