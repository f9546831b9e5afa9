// Appends to a list from a compute shader. What does not fit is counted but not stored.
//
// Vulkan does not promise that a subgroup is whole again after a branch, so each invocation takes its own entries, and
// a desktop driver merges their atomics. Where subgroups are known to run in step, one invocation takes them for all,
// and so the active ones must agree on the list.
#include "common/lists.glsl"
#include "common/profile.glsl"

uint units_of(ListHead list, uint count) {
    return (count * list.units_per_entry + (1u << list.unit_shift) - 1) >> list.unit_shift;
}

// Raises the list's indirect command to cover `units`.
void cover(ListHead list, uint units) {
    uint width = min(units, 1u << list.row_shift);
    uint rows = (units + (1u << list.row_shift) - 1) >> list.row_shift;
    // Atomics on one address queue up, and nearly all of these would change nothing.
    if (width > list.counter.value.command[0]) atomicMax(list.counter.value.command[0], width);
    if (rows > list.counter.value.command[1]) atomicMax(list.counter.value.command[1], rows);
}

// Returns the index of the first of `amount` entries.
uint take_entries(ListHead list, uint amount) {
    uint earlier = earlier_entries(list);
    uint room = list.capacity - earlier;
    uint before = atomicAdd(list.counter.value.count, amount);
    uint units = units_of(list, min(before + amount, room));
    if (units > units_of(list, min(before, room))) cover(list, units);
    return list.first_index + earlier + before;
}

uint take_for_subgroup(ListHead list, uint total) {
    uint first = 0;
    if (subgroupElect()) first = take_entries(list, total);
    return subgroupBroadcastFirst(first);
}

bool has_room_at(ListHead list, uint index) {
    return index < list.first_index + list.capacity;
}

// The index of the first of `amount` entries. There may be no room at some of them.
uint reserve_many(ListHead list, uint amount) {
    if (!RUNS_IN_STEP) return take_entries(list, amount);
    return take_for_subgroup(list, subgroupAdd(amount)) + subgroupExclusiveAdd(amount);
}

// The index of one entry, or NO_ENTRY.
uint reserve(ListHead list) {
    uint index;
    if (RUNS_IN_STEP) {
        uvec4 takers = subgroupBallot(true);
        index = take_for_subgroup(list, subgroupBallotBitCount(takers)) + subgroupBallotExclusiveBitCount(takers);
    } else {
        index = take_entries(list, 1);
    }
    return has_room_at(list, index) ? index : NO_ENTRY;
}

// Appends `value` to an `Append_T`.
#define APPEND(list, value)                                                                                            \
    {                                                                                                                  \
        uint appended_at = reserve(list.head);                                                                         \
        if (appended_at != NO_ENTRY) list.entries.at[appended_at] = value;                                             \
    }
