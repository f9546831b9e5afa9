#version 460
// Draws the small triangles of the visible clusters, and lists the others for the hardware. One workgroup a cluster.
// It covers exactly the pixels that the hardware would: same snapped vertices, integer edges and top-left rule.
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    RasterTarget target;
    LayerTarget layers;
    Entries_VisibleCluster clusters;
    // The payloads of the triangles that are left to the hardware.
    Append_uint large_triangles;
    // A triangle is drawn here if its bounding rectangle has no more pixels than this.
    uint most_pixels;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/vertices.glsl"
#include "visibility/write_pixel.glsl"
#ifdef ALPHA_TEST
#include "visibility/alpha_inputs.glsl"
#include "visibility/alpha_test.glsl"
#endif

// Invocations that share one cluster.
layout(constant_id = 0) const uint TEAM_SIZE = 64;
layout(local_size_x_id = 0) in;

// On the sub-pixel grid.
shared ivec2 positions[CLUSTER_VERTICES];
// Or one of the two values below.
shared float depths[CLUSTER_VERTICES];
const float BEHIND = -2.0;
const float UNSNAPPED = -1.0;

void draw_triangle(VisibleCluster cluster, uint payload, int culled) {
    uvec3 vertices = triangle_vertices(cluster, triangle_of(payload));
    vec3 depth = vec3(depths[vertices.x], depths[vertices.y], depths[vertices.z]);
    ivec2 a = positions[vertices.x];
    ivec2 b = positions[vertices.y];
    ivec2 c = positions[vertices.z];
    ivec2 low = min(a, min(b, c));
    ivec2 high = max(a, max(b, c));
    const int HALF = 1 << (SUBPIXEL_BITS - 1);
    ivec2 first = max((low + HALF - 1) >> SUBPIXEL_BITS, 0);
    ivec2 size = min((high - HALF) >> SUBPIXEL_BITS, ivec2(pass.view.size) - 1) - first + 1;
    bool snapped = min(depth.x, min(depth.y, depth.z)) > 0.0;
    if (snapped ? min(size.x, size.y) <= 0 : max(depth.x, max(depth.y, depth.z)) == BEHIND) return;

    ivec2 ab = b - a;
    ivec2 ac = c - a;
    int longest = max(high.x - low.x, high.y - low.y) >> SUBPIXEL_BITS;
    if (!snapped || longest >= GUARD_BAND - 1 || size.x * size.y > pass.most_pixels) {
        // The hardware discards back faces too; this only saves it the work.
        bool is_back = snapped && (int64_t(ab.x) * ac.y - int64_t(ab.y) * ac.x) * culled > 0;
        if (!is_back) {
            APPEND(pass.large_triangles, payload);
        }
        return;
    }
    // Sides are under 2^14 steps, so the products fit.
    int area = ab.x * ac.y - ab.y * ac.x;
    int side = sign(area);
    if (area == 0 || side == culled) return;

    // Each edge function is positive inside, and is the weight of the opposite vertex times the area.
    ivec3 per_x = ivec3(b.y - c.y, ac.y, -ab.y) * side;
    ivec3 per_y = ivec3(c.x - b.x, -ac.x, ab.x) * side;
    ivec2 start = (first << SUBPIXEL_BITS) + HALF - a;
    ivec3 first_weights = ivec3(abs(area), 0, 0) + per_x * start.x + per_y * start.y;
    // A centre exactly on an edge counts only if that is a left or a top one.
    ivec3 bias = ivec3(lessThan(per_x * 2 + sign(per_y), ivec3(0)));
    depth /= float(abs(area));
#ifdef ALPHA_TEST
    mat3 inputs =
        mat3(alpha_inputs(cluster, vertices.x), alpha_inputs(cluster, vertices.y), alpha_inputs(cluster, vertices.z));
    float uv_cross = cross2(inputs[1].xy - inputs[0].xy, inputs[2].xy - inputs[0].xy);
    float uv_area = abs(uv_cross / float(area)) * SUBPIXELS * SUBPIXELS;
#endif
    // One loop for both axes keeps the invocations of a subgroup together.
    for (ivec2 at = ivec2(0); at.y < size.y; at = at.x + 1 < size.x ? ivec2(at.x + 1, at.y) : ivec2(0, at.y + 1)) {
        ivec3 weights = first_weights + ((per_x * at.x + per_y * at.y) << SUBPIXEL_BITS);
        ivec3 inside = weights - bias;
        if ((inside.x | inside.y | inside.z) < 0) continue;
        uint pixel = (first.y + at.y) * pass.view.size.x + first.x + at.x;
        float here = dot(vec3(weights), depth);
        if (!may_win(pixel, here)) continue;
#ifdef ALPHA_TEST
        vec3 shares = pass.view.orthographic ? vec3(weights) / float(abs(area)) : vec3(weights) * depth / here;
        if (!is_solid(cluster.material, inputs * shares, uv_area, pixel, here, payload)) continue;
#endif
        write_pixel(pixel, here, payload, BY_COMPUTE);
    }
}

void main() {
    uint index = entry_at(pass.clusters.head, group_index());
    if (index == NO_ENTRY) return;
    VisibleCluster cluster = pass.clusters.entries.at[index];
    Draw draw = draw_of(cluster);
    for (uint vertex = gl_LocalInvocationIndex; vertex < vertex_count(cluster.shape); vertex += gl_WorkGroupSize.x) {
        vec3 position = view_position(cluster, draw, cluster_vertex(cluster, vertex));
        vec2 snapped;
        bool usable = snap(position, snapped);
        positions[vertex] = ivec2(usable ? snapped : vec2(0.0));
        depths[vertex] = usable ? depth_of(position.z) : position.z < pass.view.near ? BEHIND : UNSNAPPED;
    }
    barrier();
    int culled = culled_sign(cluster, draw);
    uint triangles = triangle_count(cluster.shape);
    for (uint triangle = gl_LocalInvocationIndex; triangle < triangles; triangle += gl_WorkGroupSize.x) {
        draw_triangle(cluster, triangle_payload(index, triangle), culled);
    }
}
