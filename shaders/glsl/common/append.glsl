// Appends to a list from a compute shader, with one atomic for each subgroup. The active invocations of a subgroup
// must agree on the list. What does not fit is counted but not stored.
#include "common/lists.glsl"

// Raises the list's indirect command to cover `count` entries.
void cover(ListHead list, uint count) {
    uint units = (count * list.units_per_entry + (1u << list.unit_shift) - 1) >> list.unit_shift;
    uint width = min(units, 1u << list.row_shift);
    uint rows = (units + (1u << list.row_shift) - 1) >> list.row_shift;
    // Atomics on one address queue up, and nearly all of these would change nothing.
    if (width > list.counter.value.command[0]) atomicMax(list.counter.value.command[0], width);
    if (rows > list.counter.value.command[1]) atomicMax(list.counter.value.command[1], rows);
}

// Takes `total` entries for the subgroup, and returns the index of the first.
uint reserve_together(ListHead list, uint total) {
    uint start = 0;
    if (subgroupElect()) {
        uint earlier = earlier_entries(list);
        start = earlier + atomicAdd(list.counter.value.count, total);
        cover(list, min(start + total, list.capacity) - earlier);
    }
    return list.first_index + subgroupBroadcastFirst(start);
}

bool has_room_at(ListHead list, uint index) {
    return index < list.first_index + list.capacity;
}

// The index of the first of `amount` entries. There may be no room at some of them.
uint reserve_many(ListHead list, uint amount) {
    uint before = subgroupExclusiveAdd(amount);
    return reserve_together(list, subgroupAdd(amount)) + before;
}

// The index of one entry, or NO_ENTRY.
uint reserve(ListHead list) {
    uvec4 takers = subgroupBallot(true);
    uint index = reserve_together(list, subgroupBallotBitCount(takers)) + subgroupBallotExclusiveBitCount(takers);
    return has_room_at(list, index) ? index : NO_ENTRY;
}

// Appends `value` to an `Append_T`.
#define APPEND(list, value)                                                                                            \
    {                                                                                                                  \
        uint appended_at = reserve(list.head);                                                                         \
        if (appended_at != NO_ENTRY) list.entries.at[appended_at] = value;                                             \
    }
