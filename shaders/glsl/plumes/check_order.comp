#version 460
// Starts the sort if the last frame's order is no longer good enough. One invocation a place in the order.
#include "common/prelude.glsl"

struct Parameters {
    In_PlumeVerdict verdicts;
    In_PlumeRank order;
    // Of each pass of the sort. It stays empty while the order is good enough.
    Out_DispatchCommand sort;
    uint nozzle_count;
    // Sorts without looking at the order, which may hold nothing yet.
    bool forced;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

// A plume may be this many times as far as the one that is drawn before it.
const float TOLERANCE = 1.02;

float key_at(uint place) {
    return pass.verdicts.at[pass.order.at[place].nozzle].key;
}

void main() {
    uint place = item_index();
    if (place >= pass.nozzle_count) return;
    if (pass.forced ? place == 0 : place > 0 && key_at(place) > TOLERANCE * key_at(place - 1)) {
        uint groups = (pass.nozzle_count + GROUP_SIZE - 1) / GROUP_SIZE;
        uint rows = (groups + DISPATCH_WIDTH - 1) / DISPATCH_WIDTH;
        pass.sort.at[0] = DispatchCommand(min(groups, DISPATCH_WIDTH), rows, 1);
    }
}
