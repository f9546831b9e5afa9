// The colours of the terrain.
struct GroundLook {
    GroundLayer layers[GROUND_LAYERS];
    uint layer_count;
    // How far the layers' edges stray up and down, in metres.
    float ragged_metres;
};

// For each point of a grid over the terrain, the height below which the terrain hides the sun.
struct MountainShadows {
    bool enabled;
    In_float heights;
    uvec2 size;
    // The eye's column and row.
    vec2 eye;
    vec2 cells_per_metre;
    // Over this height a shadow fades.
    float softness;
};
