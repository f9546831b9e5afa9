// The lists that a pixel's payload leads back into.
struct Drawn {
    In_Draw draws;
    // One for each draw, if the wind blows.
    In_Motion motions;
    In_VisibleCluster clusters;
    In_Impostor impostors;
};

// One level of the depth pyramid.
struct PyramidLevel {
    // The farthest depth under each texel.
    In_float texels;
    uvec2 size;
};

// The tests of one culling pass, and what decides the level of detail.
struct Culling {
    // If this is false, the pass makes none of the next three tests.
    bool enabled;
    bool frustum;
    // Leaves out what lies between pixel centres.
    bool size;
    // Leaves out what the depth pyramid hides.
    bool occlusion;
    // The pyramid holds a depth: the last frame's in the early phase, and this frame's in the late one.
    bool has_pyramid;
    bool is_late;
    // Culling and detail are those of the camera whose depth is in the pyramid, and there is no late phase.
    bool frozen;
    // To the view of that camera.
    Affine previous_from_view;
    // In view space: where distances are measured from for detail.
    vec3 detail_eye;
    // The error allowed at a distance of one metre; in the sun's view, at any.
    float error_per_metre;
    float view_distance;
    PyramidLevel pyramid[PYRAMID_LEVELS];
};

// What the rasterisers write.
struct RasterTarget {
    // For each pixel, depth in the high word and payload in the low one; 0 for sky.
    Atomic_uint64_t visibility;
    // For each pixel, for one of the two diagrams below.
    Atomic_uint tally;
    // The tally counts the fragments that reach the depth test.
    bool tallies_overdraw;
    // The tally's low two bits name the rasteriser that drew the nearest surface.
    bool tallies_rasteriser;
};
