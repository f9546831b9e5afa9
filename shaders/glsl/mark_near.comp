#version 460
// For each model, marks the squares that have an instance near enough to be regular. One invocation a chunk, in view
// or not: the nearest instance may be behind the eye.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"
#include "culling.glsl"
#include "instance.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint chunk = group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
    if (chunk >= frame.scene.tree[0].count) return;
    vec3 cell = cell_offset(frame.scene.tree[0].nodes.at[chunk].cell);
    if (length(cell.xz) > frame.light.distance + CELL_SIZE) return;
    for (uint slot = chunk * CHUNK_SLOTS; slot < (chunk + 1) * CHUNK_SLOTS; slot++) {
        uint word = frame.scene.models.at[slot];
        vec3 origin = cell + frame.scene.positions.at[slot];
        if ((word & NOT_DRAWN) == 0 && length(origin.xz) <= frame.light.distance) {
            atomicOr(frame.light.near_squares.at[model_index(word)], square_bit(origin));
        }
    }
}
