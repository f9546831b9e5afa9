// The bounds that culling works with, for the camera and for the sun.

// In view space. The columns of `axes` reach from the centre to three faces.
struct Box {
    vec3 center;
    mat3 axes;
};

// The pixels whose centres a box may cover, which may lie outside the picture, and its least z.
struct Footprint {
    ivec2 first;
    ivec2 last;
    float nearest;
};

// No footprint reaches farther than this many pixels from the first.
const float FARTHEST_PIXEL = 1e8;

// Half the size of the box along the space's own axes that holds a box with these `axes`.
vec3 reach(mat3 axes) {
    return abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
}

// A bound on how far rounding may have moved a point of the box.
float rounding(Box box) {
    return 1e-6 * dot(abs(box.center) + reach(box.axes), vec3(1.0));
}

bool is_empty(Footprint area) {
    return any(greaterThan(area.first, area.last));
}
