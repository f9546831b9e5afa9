#version 460
// Counts each model's pixels. It is not part of a frame. One invocation a run of a row.
#include "common/prelude.glsl"

struct Parameters {
    // Of the picture. Each of its pixels counts as the identity under its centre.
    uvec2 size;
    uvec2 drawn_size;
    In_Identity identities;
    // The scene's word for each slot.
    In_uint slot_models;
    In_uint owners;
    // For each model.
    Atomic_uint pixels;
};

#include "common/dispatch.glsl"
#include "common/pass.glsl"

layout(local_size_x = GROUP_SIZE) in;

// NOT_DRAWN for sky.
uint model_at(uvec2 pixel) {
    uvec2 drawn = (2 * pixel + 1) * pass.drawn_size / (2 * pass.size);
    Identity identity = pass.identities.at[drawn.y * pass.drawn_size.x + drawn.x];
    if (isinf(identity.z)) return NOT_DRAWN;
    bool is_proxy = ~identity.source < 1u << MODEL_BITS;
    return is_proxy ? ~identity.source : pass.owners.at[pass.slot_models.at[identity.source] & (1u << MODEL_BITS) - 1];
}

void add(uint model, uint pixels) {
    if (model != NOT_DRAWN) atomicAdd(pass.pixels.at[model], pixels);
}

void main() {
    uint runs_in_a_row = (pass.size.x + COUNTED_RUN - 1) / COUNTED_RUN;
    uvec2 first = uvec2(item_index() % runs_in_a_row * COUNTED_RUN, item_index() / runs_in_a_row);
    if (first.y >= pass.size.y) return;
    uint model = NOT_DRAWN;
    uint pixels = 0;
    for (uint x = first.x; x < min(first.x + COUNTED_RUN, pass.size.x); x++) {
        uint next = model_at(uvec2(x, first.y));
        if (next != model) {
            add(model, pixels);
            model = next;
            pixels = 0;
        }
        pixels++;
    }
    add(model, pixels);
}
