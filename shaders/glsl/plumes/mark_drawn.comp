#version 460
// Marks the places of the order whose plumes are drawn, and counts them. One invocation a place.
#include "common/prelude.glsl"

struct Parameters {
    In_PlumeVerdict verdicts;
    In_PlumeRank order;
    Atomic_MarkBlock marks;
    // It gets an instance for each.
    Atomic_DrawCommand command;
    uint nozzle_count;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint place = item_index();
    if (place >= pass.nozzle_count || pass.verdicts.at[pass.order.at[place].nozzle].tier == TIER_CULLED) return;
    uint block = place / MARK_BLOCK_PLACES;
    atomicOr(pass.marks.at[block].bits[place % MARK_BLOCK_PLACES / 32], 1u << place % 32);
    atomicAdd(pass.marks.at[block].count, 1);
    atomicAdd(pass.command.at[0].instance_count, 1);
}
