// Keeps a blended fragment for later. Needs `pass.layers`, as a `LayerTarget`.
#include "common/pass.glsl"
#include "transparency/stack.glsl"

// Each place keeps the nearer of two keys, and the other moves on (Liu, Huang, Liu and Wu, "FreePipe", 2010).
void stack_layer(uint pixel, uint64_t key) {
    uint size = pass.layers.stack_size;
    atomicAdd(pass.layers.count.at[0], 1);
    pass.layers.first.at[pixel] = pixel * size + 1;
    [[dont_unroll]] for (uint place = 0; place < size && key != 0; place++) {
        key = min(key, atomicMax(pass.layers.stacks.at[pixel * size + place], key));
    }
}

// It takes its entry by itself, since fragment shaders call it too, and those need not have subgroup operations.
void add_layer(uint pixel, float depth, uint payload, float alpha) {
    if (pass.layers.is_stacked) {
        stack_layer(pixel, stack_key(depth, payload, alpha));
        return;
    }
    uint entry = atomicAdd(pass.layers.list.head.counter.value.count, 1);
    if (entry >= pass.layers.list.head.capacity) return;
    uint next = atomicExchange(pass.layers.first.at[pixel], entry + 1);
    pass.layers.list.entries.at[entry] = Layer(depth, payload, alpha, next);
}
