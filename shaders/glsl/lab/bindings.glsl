// A buffer that a user's culling shader has declared.
struct OwnBuffer {
    Out_uint words;
    // In elements. A plain array is one row.
    uvec2 size;
};

// What a user's culling shader keeps from frame to frame, and what this frame has drawn so far.
struct CullShaderState {
    // For each slot, its instance's id.
    In_uint ids;
    // The shared words, and then one for each slot.
    Out_uint words;
    // Frames drawn since the words were zeroed.
    uint frame;
    OwnBuffer buffers[MOST_OWN_BUFFERS];
    // False until the first round has been drawn.
    bool has_depth;
    In_uint64_t visibility;
};
