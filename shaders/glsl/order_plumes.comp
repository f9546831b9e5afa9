#version 460
// Keeps the plumes in order, furthest first, and lists those that are drawn. One invocation a place in the order.
//
// The sort is a merge in which each item finds its own place, by a binary search of the runs that it is merged with.
// Five passes do for any number, so the CPU records the same commands for ten nozzles as for a million.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"

layout(local_size_x = GROUP_SIZE) in;
// 0 checks the order, 1 is a pass of the sort, 2 marks the places that are drawn, and 3 lists them.
layout(constant_id = 0) const uint STEP = 0;

#define COUNTS frame.counters.at[0].effects

PlumeVerdict verdict_at(uint place) {
    return frame.effects.verdicts.at[frame.effects.order.at[place].y];
}

void check(uint place, uint count) {
    bool forced = (frame.effects.flags & PLUME_SORT) != 0;
    if (forced ? place == 0 : place > 0 && verdict_at(place).key > 1.02 * verdict_at(place - 1).key) {
        uint groups = (count + GROUP_SIZE - 1) / GROUP_SIZE;
        COUNTS.sort = uvec4(min(groups, DISPATCH_WIDTH), (groups + DISPATCH_WIDTH - 1) / DISPATCH_WIDTH, 1, 0);
    }
}

// What the pass before left at `place`. A key is not negative, so its bits sort as it does.
uvec2 item(uint place, uint count) {
    if (push.level == 0) return uvec2(floatBitsToUint(frame.effects.verdicts.at[place].key), place);
    return frame.effects.scratch.at[(push.level - 1) % 2 * count + place];
}

void merge(uint place, uint count) {
    uvec2 own = item(place, count);
    uint run = 1 << (findMSB(SORT_WAYS) * push.level), first = place / (run * SORT_WAYS) * run * SORT_WAYS, rank = first;
    for (uint start = first; start < min(first + run * SORT_WAYS, count); start += run) {
        uint low = start, high = min(start + run, count);
        while (low < high) {
            uint middle = (low + high) / 2;
            uvec2 other = item(middle, count);
            bool before = other.x > own.x || (other.x == own.x && other.y < own.y);
            low = before ? middle + 1 : low;
            high = before ? high : middle;
        }
        rank += low - start;
    }
    if (push.level == SORT_PASSES - 1) frame.effects.order.at[rank] = own;
    else frame.effects.scratch.at[push.level % 2 * count + rank] = own;
}

void main() {
    uint place = group_index() * GROUP_SIZE + gl_LocalInvocationIndex, count = frame.effects.nozzle_count;
    if (place >= count) return;
    if (STEP == 0) check(place, count);
    if (STEP == 1) merge(place, count);
    if (STEP < 2 || verdict_at(place).tier == TIER_CULLED) return;
    uint block = place / 1024 * 33, word = block + 1 + place / 32 % 32, bit = 1u << place % 32;
    if (STEP == 2) {
        atomicOr(frame.effects.marks.at[word], bit);
        atomicAdd(frame.effects.marks.at[block], 1);
        atomicAdd(COUNTS.plumes[1], 1);
    } else {
        uint before = bitCount(frame.effects.marks.at[word] & (bit - 1));
        for (uint other = 0; other < block; other += 33) before += frame.effects.marks.at[other];
        for (uint other = block + 1; other < word; other++) before += bitCount(frame.effects.marks.at[other]);
        frame.effects.drawn_plumes.at[before] = frame.effects.order.at[place].y;
    }
}
