#version 460
// Draws the small triangles of the visible clusters, and lists the others for the hardware. One workgroup a cluster.
// It covers exactly the pixels that the hardware would: same snapped vertices, integer edges and top-left rule.
#define COMPUTE
#define RASTERISER 1
#include "common.glsl"
#include "lists.glsl"
#include "geometry.glsl"
#include "visibility.glsl"
#ifdef ALPHA_TEST
#include "textures.glsl"
#include "alpha_test.glsl"
const uint KIND = 1;
#else
const uint KIND = 0;
#endif

layout(local_size_x_id = 0) in;

shared ivec2 positions[CLUSTER_VERTICES];
// Or one of the two values below.
shared float depths[CLUSTER_VERTICES];
const float BEHIND = -2.0, UNSNAPPED = -1.0;

void draw_triangle(VisibleCluster cluster, uint payload, int culled) {
    uvec3 vertices = triangle_vertices(cluster, payload & 127);
    vec3 depth = vec3(depths[vertices.x], depths[vertices.y], depths[vertices.z]);
    ivec2 a = positions[vertices.x], b = positions[vertices.y], c = positions[vertices.z];
    ivec2 low = min(a, min(b, c)), high = max(a, max(b, c));
    const int HALF = 1 << (SUBPIXEL_BITS - 1);
    ivec2 first = max((low + HALF - 1) >> SUBPIXEL_BITS, 0);
    ivec2 size = min((high - HALF) >> SUBPIXEL_BITS, ivec2(frame.view.size) - 1) - first + 1;
    bool snapped = min(depth.x, min(depth.y, depth.z)) > 0.0;
    if (snapped ? min(size.x, size.y) <= 0 : max(depth.x, max(depth.y, depth.z)) == BEHIND) return;

    ivec2 ab = b - a, ac = c - a;
    int longest = max(high.x - low.x, high.y - low.y) >> SUBPIXEL_BITS;
    if (!snapped || longest >= GUARD_BAND - 1 || size.x * size.y > frame.compute_pixels) {
        // The hardware discards back faces too; this only saves it the work.
        bool back = snapped && (int64_t(ab.x) * ac.y - int64_t(ab.y) * ac.x) * culled > 0;
        if (!back) append(LIST_TRIANGLES + KIND, payload);
        return;
    }
    // Sides are under 2^14 steps, so the products fit.
    int area = ab.x * ac.y - ab.y * ac.x, side = sign(area);
    if (area == 0 || side == culled) return;

    // Each edge function is positive inside, and is the weight of the opposite vertex times the area.
    ivec3 per_x = ivec3(b.y - c.y, ac.y, -ab.y) * side, per_y = ivec3(c.x - b.x, -ac.x, ab.x) * side;
    ivec2 start = (first << SUBPIXEL_BITS) + HALF - a;
    ivec3 row = ivec3(abs(area), 0, 0) + per_x * start.x + per_y * start.y;
    // A centre exactly on an edge counts only if that is a left or a top one.
    ivec3 bias = ivec3(lessThan(per_x * 2 + sign(per_y), ivec3(0)));
    depth /= float(abs(area));
#ifdef ALPHA_TEST
    mat3 inputs = mat3(alpha_inputs(cluster, vertices.x), alpha_inputs(cluster, vertices.y), alpha_inputs(cluster, vertices.z));
    float uv_area = abs(cross2(inputs[1].xy - inputs[0].xy, inputs[2].xy - inputs[0].xy) / float(area)) * SUBPIXELS * SUBPIXELS;
#endif
    // One loop for both axes keeps the invocations of a subgroup together.
    for (ivec2 at = ivec2(0); at.y < size.y; at = at.x + 1 < size.x ? ivec2(at.x + 1, at.y) : ivec2(0, at.y + 1)) {
        ivec3 weights = row + ((per_x * at.x + per_y * at.y) << SUBPIXEL_BITS), inside = weights - bias;
        if ((inside.x | inside.y | inside.z) < 0) continue;
        uint pixel = (first.y + at.y) * frame.view.size.x + first.x + at.x;
        float here = dot(vec3(weights), depth);
        if (!may_win(pixel, here)) continue;
#ifdef ALPHA_TEST
        vec3 shares = frame_has(ORTHOGRAPHIC) ? vec3(weights) / float(abs(area)) : vec3(weights) * depth / here;
        if (!is_solid(cluster.material, inputs * shares, uv_area, pixel, here, payload)) continue;
#endif
        write_pixel(pixel, here, payload);
    }
}

void main() {
    uint entry = input_entry(group_index());
    if (entry == NO_ROOM) return;
    uint index = shared_index(LIST_CLUSTERS + KIND, entry);
    VisibleCluster cluster = visible_cluster(index);
    Draw draw = draw_of(cluster);
    for (uint vertex = gl_LocalInvocationIndex; vertex < vertex_count(cluster); vertex += gl_WorkGroupSize.x) {
        vec3 position = view_position(cluster, draw, cluster_vertex(cluster, vertex));
        vec2 snapped;
        bool usable = snap(position, snapped);
        positions[vertex] = ivec2(usable ? snapped : vec2(0.0));
        depths[vertex] = usable ? depth_of(position.z) : position.z < frame.view.near ? BEHIND : UNSNAPPED;
    }
    barrier();
    int culled = culled_sign(cluster, draw);
    for (uint triangle = gl_LocalInvocationIndex; triangle < triangle_count(cluster); triangle += gl_WorkGroupSize.x) {
        draw_triangle(cluster, index << 7 | triangle, culled);
    }
}
