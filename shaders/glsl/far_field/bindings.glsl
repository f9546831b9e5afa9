// How the models that have proxies look.
struct Looks {
    In_Look records;
    // LOOK_POINTS for each elevation of each look.
    In_uint points;
    // LOOK_SURFACES for each look.
    In_Surface surfaces;
};

// A world's proxies.
struct Proxies {
    In_Node blocks;
    uint block_count;
    // BLOCK_PROXIES for each block.
    In_Proxy proxies;
    Looks looks;
    // For each look, the range of its model's single instances. It is negative if the model is hidden.
    In_float ranges;
};

// How much of the sun the proxies take from what lies under them, in squares of several sizes around an anchor.
struct Canopy {
    bool enabled;
    In_CanopyTexel texels;
    // Along x and z, from the anchor.
    vec2 eye;
};
