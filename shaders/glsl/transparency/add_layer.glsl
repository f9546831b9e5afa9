// Keeps a blended fragment for later. Needs `pass.layers`, as a `LayerTarget`.
#include "common/pass.glsl"

// It takes its entry by itself, since fragment shaders call it too, and those need not have subgroup operations.
void add_layer(uint pixel, float depth, uint payload, float alpha) {
    uint entry = atomicAdd(pass.layers.list.head.counter.value.count, 1);
    if (entry >= pass.layers.list.head.capacity) return;
    uint next = atomicExchange(pass.layers.first.at[pixel], entry + 1);
    pass.layers.list.entries.at[entry] = Layer(depth, payload, alpha, next);
}
