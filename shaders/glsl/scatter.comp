#version 460
// Puts scattered values into an array. Each record of the source is an index, then the value's words.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint record = group_index() * GROUP_SIZE + gl_LocalInvocationIndex, words = push.level;
    if (record >= push.count) return;
    In_uint source = In_uint(push.source + uint64_t(record) * (words + 1) * 4);
    Out_uint value = Out_uint(push.destination + uint64_t(source.at[0]) * words * 4);
    for (uint word = 0; word < words; word++) value.at[word] = source.at[word + 1];
}
