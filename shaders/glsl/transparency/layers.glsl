// Reads a pixel's blended surfaces. Needs `pass.layers`, as `Layers`.
#include "common/pass.glsl"
#include "transparency/stack.glsl"

// `link` is a pixel's `first`, or a layer's `next`. It is not 0.
Layer linked_layer(uint link) {
    if (!pass.layers.is_stacked) return pass.layers.entries.at[link - 1];
    bool is_last = link % pass.layers.stack_size == 0 || pass.layers.stacks.at[link] == 0;
    return layer_of_key(pass.layers.stacks.at[link - 1], is_last ? 0 : link + 1);
}
