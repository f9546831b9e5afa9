// The lists that passes hand to each other. The late phase's entries follow the early phase's.

const uint NO_ROOM = 0xffffffffu;

#define COUNTER(list, phase) frame.counters.at[0].lists[(list) * 2 + (phase)]

uint first_entry(uint list, uint phase) {
    return phase == 0 ? 0 : min(COUNTER(list, 0).count, frame.lists[list].capacity);
}

// Masked clusters and large impostors follow the list before theirs in memory, so that a payload can name either kind.
uint shared_index(uint list, uint entry) {
    return list == LIST_CLUSTERS + 1 || list == LIST_IMPOSTORS + 1 ? frame.lists[list - 1].capacity + entry : entry;
}

#ifdef COMPUTE
bool is_retry(uint list) {
    return (list >= LIST_RETRY_NODES && list <= LIST_RETRY_INSTANCES) || list == LIST_RETRY_CLUSTERS;
}

// The entry of `push.list` that is this phase's `index`th, or NO_ROOM past the last.
uint input_entry(uint index) {
    uint phase = is_retry(push.list) ? 0 : push.phase;
    uint entry = first_entry(push.list, phase) + index;
    return index < COUNTER(push.list, phase).count && entry < frame.lists[push.list].capacity ? entry : NO_ROOM;
}

uint group_index() {
    return gl_WorkGroupID.y * DISPATCH_WIDTH + gl_WorkGroupID.x;
}

// Raises the list's indirect command to cover `count` entries.
void cover(uint list, uint count) {
    bool clusters = list == LIST_CLUSTERS || list == LIST_CLUSTERS + 1;
    if (list == LIST_TRIANGLES || list == LIST_TRIANGLES + 1) {
        atomicMax(COUNTER(list, push.phase).command[0], count * 3);
    } else if (clusters && frame_has(RASTER_HARDWARE)) {
        atomicMax(COUNTER(list, push.phase).command[1], count);
    } else if (list != LIST_DRAWS) {
        uint per_group = list < LIST_RETRY_NODES ? GROUP_SIZE / CHUNK_SLOTS
            : list == LIST_RUNS ? GROUP_SIZE / RUN_CLUSTERS
            : clusters || list == LIST_IMPOSTORS + 1 ? 1 : GROUP_SIZE;
        uint groups = (count + per_group - 1) / per_group;
        // Atomics on one address queue up, and nearly all of these would change nothing.
        uvec2 size = uvec2(min(groups, DISPATCH_WIDTH), (groups + DISPATCH_WIDTH - 1) / DISPATCH_WIDTH);
        if (size.x > COUNTER(list, push.phase).command[0]) atomicMax(COUNTER(list, push.phase).command[0], size.x);
        if (size.y > COUNTER(list, push.phase).command[1]) atomicMax(COUNTER(list, push.phase).command[1], size.y);
    }
}

// Takes `total` entries for the active invocations of the subgroup, which must agree on `list`.
uint reserve_together(uint list, uint total) {
    uint start = 0;
    if (subgroupElect()) {
        uint first = first_entry(list, push.phase);
        start = first + atomicAdd(COUNTER(list, push.phase).count, total);
        cover(list, min(start + total, frame.lists[list].capacity) - first);
    }
    return subgroupBroadcastFirst(start);
}

// The first of `amount` entries. Some may lie beyond the capacity.
uint reserve_many(uint list, uint amount) {
    uint before = subgroupExclusiveAdd(amount);
    return reserve_together(list, subgroupAdd(amount)) + before;
}

// One entry, or NO_ROOM.
uint reserve(uint list) {
    uvec4 takers = subgroupBallot(true);
    uint entry = reserve_together(list, subgroupBallotBitCount(takers)) + subgroupBallotExclusiveBitCount(takers);
    return entry < frame.lists[list].capacity ? entry : NO_ROOM;
}

void append(uint list, uint value) {
    uint entry = reserve(list);
    if (entry != NO_ROOM) Out_uint(frame.lists[list].address).at[entry] = value;
}
#endif
