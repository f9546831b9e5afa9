// From a pixel's payload to what was drawn there. Needs `pass.drawn`.
#include "common/pass.glsl"

uint triangle_payload(uint cluster_place, uint triangle) {
    return cluster_place << 7 | triangle;
}

bool is_dart(uint payload) {
    return payload >= FIRST_DART_PAYLOAD;
}

// Of a dart.
uint look_of(uint payload) {
    return (payload - FIRST_DART_PAYLOAD) / (LOOK_ELEVATIONS * LOOK_POINTS);
}

// True of a dart too.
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

// Not of a dart.
uint slot_of(uint payload) {
    if (is_impostor(payload)) return impostor_of(payload).slot;
    return draw_of(cluster_of(payload)).slot;
}
