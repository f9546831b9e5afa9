#version 460
// One pass of the sort: merges each SORT_WAYS sorted runs into one, furthest first. One invocation a plume, which finds
// its own place by a binary search of each run.
#include "common/prelude.glsl"

struct Parameters {
    // The first pass, whose runs have a length of 1, starts from these.
    In_PlumeVerdict verdicts;
    // The others start from the result of the pass before.
    In_PlumeRank runs;
    Out_PlumeRank merged;
    uint nozzle_count;
    uint run_length;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

PlumeRank rank_at(uint place) {
    if (pass.run_length == 1) return PlumeRank(floatBitsToUint(pass.verdicts.at[place].key), place);
    return pass.runs.at[place];
}

bool comes_before(PlumeRank a, PlumeRank b) {
    return a.key_bits > b.key_bits || (a.key_bits == b.key_bits && a.nozzle < b.nozzle);
}

// How many plumes of the run at `start` come before `own`.
uint count_before(PlumeRank own, uint start) {
    uint low = start;
    uint high = min(start + pass.run_length, pass.nozzle_count);
    while (low < high) {
        uint middle = (low + high) / 2;
        bool is_before = comes_before(rank_at(middle), own);
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low - start;
}

void main() {
    uint place = item_index();
    if (place >= pass.nozzle_count) return;
    PlumeRank own = rank_at(place);
    uint merged_length = pass.run_length * SORT_WAYS;
    uint first = place / merged_length * merged_length;
    uint new_place = first;
    for (uint start = first; start < min(first + merged_length, pass.nozzle_count); start += pass.run_length) {
        new_place += count_before(own, start);
    }
    pass.merged.at[new_place] = own;
}
