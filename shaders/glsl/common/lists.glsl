// Finds the entries of a list. An index is into the list's whole buffer, which other lists may share.

const uint NO_ENTRY = 0xffffffffu;

// How much of its part of the buffer is taken by the list that it continues.
uint earlier_entries(ListHead list) {
    return min(list.earlier.value.count, list.capacity);
}

uint first_entry(ListHead list) {
    return list.first_index + earlier_entries(list);
}

// The index of the entry at `place`, counted from 0, or NO_ENTRY past the last that was stored.
uint entry_at(ListHead list, uint place) {
    uint used = earlier_entries(list) + place;
    return place < list.counter.value.count && used < list.capacity ? list.first_index + used : NO_ENTRY;
}
