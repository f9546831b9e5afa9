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

// What a frame tells the CPU that it needs, whether it has it or not.
struct Wants {
    // False while the world is held whole.
    bool enabled;
    // For each page, the bits of a float: the error in pixels that there would be without it.
    Atomic_uint pages;
    // For each image, NO_MIP less the finest mip that was sampled.
    Atomic_uint images;
    // How many of those are not there.
    Atomic_uint missing;
    // The most that texture filtering allows for.
    float anisotropy;
};

// The world's models and instances.
struct Scene {
    // The models' heads, and the pages that are resident.
    In_uint geometry;
    // For each page its offset there, or 0.
    In_uint page_places;
    In_TextureRecord texture_records;
    // The textures' mips, on a device that is not bindless.
    In_uint texels;
    Wants wants;
    In_ModelRecord model_records;
    // For each model that has proxies, how far its single instances are drawn.
    In_float ranges;
    // For each slot, from its chunk's cell to its own, and `HAS_PROXY`.
    In_uint cell_steps;
    // From the centre of that.
    In_vec3 positions;
    In_uvec2 rotations;
    In_vec3 scales;
    // For each slot its model's index, a hash and `NOT_DRAWN`.
    In_uint models;
    // The tree's lowest level.
    In_Node chunks;
    uint chunk_count;
    Gusts gusts;
    Stances stances;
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
