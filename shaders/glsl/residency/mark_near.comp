#version 460
// For each model, marks the squares that have an instance near enough to be regular. One invocation a chunk, in view
// or not: the nearest instance may be behind the eye.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    LowDetailRule low_detail;
    // For each model, a bit for each square.
    Atomic_uint near_squares;
};

#include "common/dispatch.glsl"
#include "residency/instance.glsl"
#include "residency/low_detail.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint chunk = item_index();
    if (chunk >= pass.scene.chunk_count) return;
    vec3 cell = cell_offset(pass.scene.chunks.at[chunk].cell);
    if (length(cell.xz) > pass.low_detail.distance + 2.0 * float(REGION_CELLS) * CELL_SIZE) return;
    for (uint slot = chunk * CHUNK_SLOTS; slot < (chunk + 1) * CHUNK_SLOTS; slot++) {
        uint word = pass.scene.models.at[slot];
        vec3 origin = instance_origin(slot);
        if ((word & NOT_DRAWN) == 0 && length(origin.xz) <= pass.low_detail.distance) {
            atomicOr(pass.near_squares.at[model_index(word)], square_bit(origin));
        }
    }
}
