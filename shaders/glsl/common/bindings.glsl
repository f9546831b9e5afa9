// A camera. View space has x to the right, y down and z forward, and depth is `near` / z.
//
// The sun's view is only a rotation and an origin. `ShadowGrid` has its texels and its depth.
struct View {
    // The rotation alone: positions are made relative to the eye first.
    Affine view_from_world;
    ivec3 cell;
    // Relative to the centre of `cell`.
    vec3 eye;
    // A pixel is xy / z × `focal` + `principal`.
    vec2 principal;
    float focal;
    float near;
    uvec2 size;
    // In seconds, wrapped every hour so that it stays exact.
    float time;
    // From 0 to 1. It varies the dither from frame to frame while anti-aliasing averages it.
    float dither_phase;
};

// A picture that a pass writes.
struct ColorTarget {
    // For each pixel, sRGB bytes.
    Out_uint pixels;
    // Blue comes first, and not red.
    bool bgra;
};
