#version 460
// Turns the visibility buffer into what the CPU can use. It is not part of a frame.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Drawn drawn;
    In_uint64_t visibility;
    Looks looks;
    Layers layers;
    Out_Identity identities;
    // Gives each pixel's payload in place of its slot.
    bool gives_payloads;
};

#include "common/grid.glsl"
#include "transparency/layers.glsl"
#include "visibility/depth.glsl"
#include "visibility/payload.glsl"

// A blended surface counts where it is at least half opaque.
Seen nearest_surface(uint pixel) {
    Seen seen = seen_at(pixel);
    uint next = pass.layers.enabled ? pass.layers.first.at[pixel] : 0;
    for (uint count = 0; next != 0 && count < LONGEST_LAYER_LIST; count++) {
        Layer layer = linked_layer(next);
        uint depth_bits = floatBitsToUint(layer.depth);
        if (layer.alpha >= 0.5 && depth_bits > seen.depth_bits) seen = Seen(layer.payload, depth_bits);
        next = layer.next;
    }
    return seen;
}

uint source_of(uint payload) {
    if (is_dart(payload)) return ~pass.looks.records.at[look_of(payload)].model;
    return slot_of(payload);
}

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    uint pixel = seen_index(at);
    Seen seen = nearest_surface(pixel);
    Identity found = Identity(NOT_DRAWN, uintBitsToFloat(0x7f800000));
    if (seen.depth_bits != 0) {
        found.source = pass.gives_payloads ? seen.payload : source_of(seen.payload);
        found.z = pass.view.near / uintBitsToFloat(seen.depth_bits);
    }
    pass.identities.at[pixel_index(at)] = found;
}
