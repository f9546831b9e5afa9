// Where the rasterisers put blended fragments.
struct LayerTarget {
    // If this is false, blended surfaces are cut at half alpha.
    bool enabled;
    Append_Layer list;
    // For each pixel, one more than the index of its first `Layer`, or 0.
    Atomic_uint first;
    // There are too many for the list, so each pixel keeps its nearest in `stacks`, and they are counted in `count`.
    bool is_stacked;
    Atomic_uint64_t stacks;
    // The keys in each.
    uint stack_size;
    Atomic_uint count;
};

// The same, for passes that read them.
struct Layers {
    bool enabled;
    In_Layer entries;
    In_uint first;
    bool is_stacked;
    In_uint64_t stacks;
    uint stack_size;
};
