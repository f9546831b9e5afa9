#version 460
// Puts scattered values into an array. One invocation a value.
#include "common/prelude.glsl"

struct Parameters {
    // Each is an index, and then the value's words.
    In_uint records;
    // The copies of longer ranges write other values at the same time.
    Atomic_uint array;
    uint record_count;
    uint words_per_value;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    if (item_index() >= pass.record_count) return;
    uint words = pass.words_per_value;
    In_uint record = In_uint(uint64_t(pass.records) + uint64_t(item_index()) * (words + 1) * 4);
    Out_uint value = Out_uint(uint64_t(pass.array) + uint64_t(record.at[0]) * words * 4);
    for (uint word = 0; word < words; word++) {
        value.at[word] = record.at[word + 1];
    }
}
