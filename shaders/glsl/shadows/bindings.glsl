// One shadow map. A point of the sun's view lies in the texel xy × `focal`, however far from the anchor that is.
struct Cascade {
    // The map holds SIDE_PAGES × SIDE_PAGES pages from this one on.
    ivec2 first_page;
    // In texels: the middle of what it serves.
    vec2 middle;
    float focal;
    // It serves z up to here.
    float far;
};

// Where the texels of the sun's shadow maps lie.
struct ShadowGrid {
    Cascade cascades[CASCADES];
    // A page has two to the power of this many texels along a side.
    uint page_shift;
    // A cascade serves points up to this many texels from its middle.
    float radius;
    // Depth falls evenly from 1 at a z of minus this to 0 at this.
    float depth_range;
    // How far simplification may move a caster.
    float error_texels;
};

// The sun's shadow maps.
struct ShadowMaps {
    bool enabled;
    ShadowGrid grid;
    // The depth nearest to the sun, for each texel of each cascade.
    In_float texels;
    Affine sun_from_view;
    // The error in metres, a metre away, by which the picture's surfaces may differ from the shadows'.
    float surface_error;
    // One sample at a random place will do, because anti-aliasing averages them.
    bool one_sample;
    // These two serve what lies beyond the cascades.
    MountainShadows mountains;
    Canopy canopy;
};
