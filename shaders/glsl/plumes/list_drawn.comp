#version 460
// Lists the plumes that are drawn, in order and with no gaps. One invocation a place in the order.
#include "common/prelude.glsl"

struct Parameters {
    In_PlumeVerdict verdicts;
    In_PlumeRank order;
    In_MarkBlock marks;
    // Their nozzles.
    Out_uint drawn;
    uint nozzle_count;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

uint marks_before(uint place) {
    uint block = place / MARK_BLOCK_PLACES;
    uint word = place % MARK_BLOCK_PLACES / 32;
    uint count = bitCount(pass.marks.at[block].bits[word] & ((1u << place % 32) - 1));
    for (uint other = 0; other < block; other++) {
        count += pass.marks.at[other].count;
    }
    for (uint other = 0; other < word; other++) {
        count += bitCount(pass.marks.at[block].bits[other]);
    }
    return count;
}

void main() {
    uint place = item_index();
    if (place >= pass.nozzle_count) return;
    uint nozzle = pass.order.at[place].nozzle;
    if (pass.verdicts.at[nozzle].tier != TIER_CULLED) pass.drawn.at[marks_before(place)] = nozzle;
}
