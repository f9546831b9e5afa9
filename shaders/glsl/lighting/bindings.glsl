// The light that falls on the scene, and the air that it is seen through.
struct Daylight {
    Sky sky;
    FogRecord fog;
    // Clouds, and aerial perspective.
    bool atmosphere;
    // Over this many metres, clear air takes 63% of a surface's contrast.
    float air_depth;
    // The sun shines through leaves.
    bool leaf_light;
    // That of the tone map.
    uint curve;
    // Whether any material is unlit.
    bool has_unlit;
};

// An image that takes the place of the sky.
struct EnvironmentImage {
    bool enabled;
    // Bytes of red, green and blue, and then 136 more than the power of two that multiplies them.
    In_uint texels;
    EnvironmentLevel levels[ENVIRONMENT_LEVELS];
};

// Where each point was in the last frame, for anti-aliasing.
struct Reprojection {
    bool enabled;
    // By ascending slot.
    In_Moved moved;
    // A bit for each moved slot, modulo 64.
    uint64_t moved_bits;
    uint moved_count;
    Affine last_from_view;
    float last_focal;
};
