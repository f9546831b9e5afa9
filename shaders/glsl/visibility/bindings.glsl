// The tables that a pixel's payload leads back into.
struct Drawn {
    In_Draw draws;
    // One for each draw that is not at rest.
    In_Motion motions;
    In_VisibleCluster clusters;
    In_Impostor impostors;
};

// Which places of one of those tables are in use.
struct Places {
    // A bit for each.
    Atomic_uint taken;
    // A multiple of 32.
    uint count;
};

// What decides the level of detail, and what is near enough to be drawn at all.
struct Detail {
    // In view space: where distances are measured from.
    vec3 eye;
    // The error allowed at a distance of one metre.
    float error_per_metre;
    float view_distance;
};

// Where a pass lists the instances that it keeps.
struct PieceLists {
    // Models' own clusters.
    Append_Piece meshes;
    // Each entry is the first of a run of an assembly's parts.
    Append_Piece part_runs;
    Append_ImpostorPiece small_impostors;
    Append_ImpostorPiece large_impostors;
};

// Where a pass lists the pieces that it places.
struct DrawLists {
    Append_Draw draws;
    Atomic_Motion motions;
    // Runs of the draws' clusters.
    Append_DrawCluster runs;
};

// One level of the depth pyramid.
struct PyramidLevel {
    // The farthest depth under each texel.
    In_float texels;
    uvec2 size;
};

// The tests of one culling pass.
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
