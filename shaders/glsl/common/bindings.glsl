// A camera. View space has x to the right, y down and z forward, and depth is `near` / z.
//
// In the sun's view a pixel is xy × `focal` + `principal`, `near` is negative, and depth falls evenly from 1 there to
// 0 at -`near`.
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
    // In the sun's view, nothing beyond this z casts a shadow that is used.
    float far;
    uvec2 size;
    // The view is the sun's, and its rays are parallel.
    bool orthographic;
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
