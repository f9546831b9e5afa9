// The wind, along the world's axes.
struct Gusts {
    // Whether any model sways.
    bool blow;
    vec3 direction;
    float turns_per_metre;
    // Of the two waves at the eye, in turns.
    vec2 phases;
    // The same at the last frame's time.
    vec2 last_phases;
};

// The world's models and instances.
struct Scene {
    // All cooked models.
    In_uint geometry;
    In_ModelRecord model_records;
    // For each slot, relative to the centre of its chunk's cell.
    In_vec3 positions;
    In_uvec2 rotations;
    In_vec3 scales;
    // For each slot its model's index, a hash and `NOT_DRAWN`.
    In_uint models;
    // The tree's lowest level.
    In_Node chunks;
    uint chunk_count;
    Gusts gusts;
    // Textures are read at mip 0.
    bool finest_mip;
    // Shading filters textures over this share of a pixel. It is less than 1 in a picture that will be upscaled.
    float filter_width;
};

// Where a model gives way to its low-detail version.
struct LowDetailRule {
    // A model's instances in one square of a grid change together, when the nearest of them would.
    bool by_square;
    // Of the eye within its square.
    vec2 eye;
    float square_size;
    // Horizontal. Negative for low detail everywhere.
    float distance;
};
