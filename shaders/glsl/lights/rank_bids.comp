#version 460
// Finds the most important of the lights that ask for shadows, in order. One invocation a bid.
#include "common/prelude.glsl"

struct Parameters {
    Entries_ShadowBid bids;
    // SHADOWED_LIGHTS of them, and then the best that gets no shadows. They start as zeros.
    Out_ShadowBid ranked;
};

#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "common/pass.glsl"
#include "common/math.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint entry = entry_at(pass.bids.head, item_index());
    if (entry == NO_ENTRY) return;
    ShadowBid own = pass.bids.entries.at[entry];
    // Nearly every bid soon meets enough better ones.
    uint rank = 0;
    uint count = pass.bids.head.counter.value.count;
    for (uint place = 0; rank <= SHADOWED_LIGHTS && place < count; place++) {
        ShadowBid other = pass.bids.entries.at[first_entry(pass.bids.head) + held_below(place, count)];
        rank +=
            uint(other.importance != own.importance ? other.importance > own.importance : other.source < own.source);
    }
    if (rank <= SHADOWED_LIGHTS) pass.ranked.at[rank] = own;
}
