// What a user's culling shader keeps from frame to frame.
struct CullShaderState {
    // For each slot, its instance's id.
    In_uint ids;
    // The shared words, and then one for each slot.
    Out_uint words;
    // Frames drawn since the words were zeroed.
    uint frame;
};
