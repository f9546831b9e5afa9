// The shadow maps of the most important lights.
struct ShadowAtlas {
    // For each face of each cube, row by row: one over the distance along the face's axis to the nearest caster, or 0.
    In_float texels;
    // Of a face.
    uint side;
    // The error in metres, a metre from the eye, by which the picture's surfaces may differ from the shadows'.
    float surface_error;
    // Whether each pixel samples at a random place, for anti-aliasing to average.
    bool is_jittered;
};

// The point and spot lights, as shading finds them.
struct LocalLights {
    // By source. Only those that a tile lists have been written, unless there are no tiles.
    In_ViewLight sources;
    uint source_count;
    // If this is false, every pixel is shaded with every source.
    bool has_tiles;
    In_TileLights tiles;
    uint tiles_across;
    // Sources, which ascend within each tile. So a pixel's sum has the same bits in every frame.
    In_uint listed;
    ShadowAtlas atlas;
};

// How the bits are laid out that say which sources may reach each zone of the picture.
struct Zones {
    uint across;
    // A zone starts with this many words, which have a bit for each of its later words that is not 0.
    uint summary_words;
    // With those that have a bit for each source.
    uint words_each;
};

// How shadows are drawn for the lights.
struct LampCasting {
    In_ShadowCube cubes;
    // Of a face.
    uint side;
    // How far simplification may move a caster.
    float error_texels;
};
