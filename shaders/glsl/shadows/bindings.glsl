// One shadow map. Its texel is xy × `focal` + `principal`, in the sun's view.
struct Cascade {
    // Laid out as a visibility buffer.
    In_uint64_t texels;
    vec2 principal;
    float focal;
    // It serves z up to here.
    float far;
};

// The sun's shadow maps.
struct ShadowMaps {
    bool enabled;
    Cascade cascades[CASCADES];
    Affine sun_from_view;
    // Texels along a side of each.
    uint size;
    // That of the sun's views.
    float near;
    // The error in metres, a metre away, by which the picture's surfaces may differ from the shadows'.
    float surface_error;
    // One sample at a random place will do, because anti-aliasing averages them.
    bool one_sample;
};
