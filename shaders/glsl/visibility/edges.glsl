// The integer edge functions of a small triangle, for the compute rasterisers.

// Each component is one edge's. It is positive inside, and is the weight of the opposite vertex times the area.
struct Edges {
    // At the centre of the first pixel.
    ivec3 first;
    // For each pixel.
    ivec3 per_x;
    ivec3 per_y;
    // A centre exactly on an edge counts only if that is a left or a top one.
    ivec3 bias;
    // Twice the triangle's, and negative for a front face.
    int area;
};

// The corners are on a grid of `subpixel_bits`. Sides must be under 2^14 of its steps, so that the products fit.
Edges find_edges(ivec2 a, ivec2 b, ivec2 c, ivec2 first_pixel, int subpixel_bits) {
    ivec2 ab = b - a;
    ivec2 ac = c - a;
    int area = ab.x * ac.y - ab.y * ac.x;
    ivec3 per_x = ivec3(b.y - c.y, ac.y, -ab.y) * sign(area);
    ivec3 per_y = ivec3(c.x - b.x, -ac.x, ab.x) * sign(area);
    ivec2 start = (first_pixel << subpixel_bits) + (1 << subpixel_bits - 1) - a;
    ivec3 first = ivec3(abs(area), 0, 0) + per_x * start.x + per_y * start.y;
    ivec3 bias = ivec3(lessThan(per_x * 2 + sign(per_y), ivec3(0)));
    return Edges(first, per_x << subpixel_bits, per_y << subpixel_bits, bias, area);
}

// A walk over the rows of a triangle's bounding rectangle.
struct Rows {
    // At the first pixel of this row.
    ivec3 weights;
    // From a weight, to how far along the row it is zero.
    vec3 reach_per_weight;
};

Rows first_row(Edges edges) {
    return Rows(edges.first, -1.0 / vec3(edges.per_x));
}

// The first and the last pixel of a row that may be inside. A blade of grass covers little of its rectangle.
ivec2 row_span(Edges edges, Rows rows, int width) {
    vec3 zeros = vec3(rows.weights) * rows.reach_per_weight;
    vec3 starts = mix(vec3(0.0), zeros, greaterThan(edges.per_x, ivec3(0)));
    vec3 ends = mix(vec3(width - 1), zeros, lessThan(edges.per_x, ivec3(0)));
    float start = clamp(max(starts.x, max(starts.y, starts.z)), 0.0, float(width));
    float end = clamp(min(ends.x, min(ends.y, ends.z)), -1.0, float(width - 1));
    // They are rounded inwards, but for what is within rounding of a pixel's centre.
    return NEAREST_INT(vec2(start + 0.499, end - 0.499));
}

bool is_inside(Edges edges, ivec3 weights) {
    ivec3 inside = weights - edges.bias;
    return (inside.x | inside.y | inside.z) >= 0;
}
