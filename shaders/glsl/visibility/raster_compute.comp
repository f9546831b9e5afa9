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
    // Their places. The pass starts at `first_cluster` of them.
    Entries_uint clusters;
    uint first_cluster;
    // What is left to the hardware goes here if it has mesh shaders,
    Append_LargeTriangles large_masks;
    // and else to these: the indices of each triangle, and its payload.
    Append_uvec3 large_indices;
    Atomic_uint large_payloads;
    // A triangle is drawn here if its bounding rectangle has no more pixels than this.
    uint most_pixels;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "visibility/edges.glsl"
#include "visibility/fade.glsl"
#include "visibility/vertices.glsl"
#include "visibility/write_pixel.glsl"
#ifdef ALPHA_TEST
#include "visibility/alpha_inputs.glsl"
#include "visibility/alpha_test.glsl"
#endif

layout(local_size_x_id = TEAM_SIZE_ID) in;
layout(constant_id = 0) const bool FEEDS_MESH_SHADER = true;

// On the sub-pixel grid. For a vertex that is not on it, the bits of its x and y over the size of its z.
shared int64_t positions[CLUSTER_VERTICES];
// Or one of the three values below.
shared float depths[CLUSTER_VERTICES];
const float BEHIND_EYE = -3.0;
const float BEHIND_NEAR_PLANE = -2.0;
const float FAR_OUTSIDE = -1.0;
shared uint large_mask[4];

struct Triangle {
    uint payload;
    uvec3 vertices;
    ivec2 corners[3];
    vec3 depths;
};

void place_vertex(uint vertex, vec3 position) {
    vec2 snapped;
    bool is_snapped = snap(position, snapped);
    vec2 slope = position.xy / max(abs(position.z), 1e-6 * (abs(position.x) + abs(position.y)) + 1e-30);
    float state = position.z < 0.0 ? BEHIND_EYE : position.z < pass.view.near ? BEHIND_NEAR_PLANE : FAR_OUTSIDE;
    positions[vertex] = packInt2x32(is_snapped ? NEAREST_INT(snapped) : floatBitsToInt(slope));
    depths[vertex] = is_snapped ? depth_of(position.z) : state;
}

// From the eye towards a corner.
vec3 corner_ray(ivec2 position, float depth) {
    if (depth > 0.0) return vec3((vec2(position) / SUBPIXELS - pass.view.principal) / pass.view.focal, 1.0);
    return vec3(intBitsToFloat(position), depth == BEHIND_EYE ? -1.0 : 1.0);
}

// Of a triangle of any size. The hardware gets no back face, since its early depth test would keep that.
int area_sign(Triangle triangle, bool is_snapped) {
    if (is_snapped) {
        ivec2 ab = triangle.corners[1] - triangle.corners[0];
        ivec2 ac = triangle.corners[2] - triangle.corners[0];
        return int(sign(int64_t(ab.x) * ac.y - int64_t(ab.y) * ac.x));
    }
    vec3 a = corner_ray(triangle.corners[0], triangle.depths[0]);
    vec3 b = corner_ray(triangle.corners[1], triangle.depths[1]);
    vec3 c = corner_ray(triangle.corners[2], triangle.depths[2]);
    return int(sign(dot(a, cross(b - a, c - a))));
}

void leave_to_hardware(Triangle triangle) {
    uint index = triangle_of(triangle.payload);
    if (FEEDS_MESH_SHADER) {
        atomicOr(large_mask[index / 32], 1u << index % 32);
        return;
    }
    uint entry = reserve(pass.large_indices.head);
    if (entry == NO_ENTRY) return;
    pass.large_indices.entries.at[entry] =
        uvec3(FIRST_CORNER_INDEX + entry, triangle.payload - index + triangle.vertices.yz);
    pass.large_payloads.at[entry] = triangle.payload;
}

// `first` and `size` are of its bounding rectangle.
void fill(VisibleCluster cluster, uint fade, Triangle triangle, Edges edges, ivec2 first, ivec2 size) {
    vec3 depth = triangle.depths / float(abs(edges.area));
#ifdef ALPHA_TEST
    bool is_masked = (cluster.shape & MASKED) != 0;
    mat3 inputs = mat3(0.0);
    if (is_masked) inputs = triangle_alpha_inputs(cluster, triangle.vertices);
    float uv_area = abs(uv_cross(inputs) / float(edges.area)) * SUBPIXELS * SUBPIXELS;
#endif
    Rows rows = first_row(edges);
    for (int y = first.y; y < first.y + size.y; y++, rows.weights += edges.per_y) {
        ivec2 span = row_span(edges, rows, size.x);
        for (int x = span.x; x <= span.y; x++) {
            ivec3 weights = rows.weights + edges.per_x * x;
            uint pixel = band_index(pass.view.size.x, uvec2(first.x + x, y));
            float here = dot(vec3(weights), depth);
            if (!is_inside(edges, weights)) continue;
#ifdef ALPHA_TEST
            if (is_impostors_pixel(fade, ivec2(first.x + x, y))) continue;
#endif
            if (!may_win(pixel, here)) continue;
#ifdef ALPHA_TEST
            vec3 at_pixel = inputs * (vec3(weights) * depth / here);
            if (is_masked && !is_solid(cluster.material, at_pixel, uv_area, pixel, here, triangle.payload)) continue;
#endif
            write_pixel(pixel, here, triangle.payload, BY_COMPUTE);
        }
    }
}

void draw_triangle(VisibleCluster cluster, uint fade, uint payload, int culled) {
    uvec3 vertices = triangle_vertices(cluster, triangle_of(payload));
    vec3 depth = vec3(depths[vertices.x], depths[vertices.y], depths[vertices.z]);
    ivec2 a = unpackInt2x32(positions[vertices.x]);
    ivec2 b = unpackInt2x32(positions[vertices.y]);
    ivec2 c = unpackInt2x32(positions[vertices.z]);
    Triangle triangle = Triangle(payload, vertices, ivec2[](a, b, c), depth);
    ivec2 low = min(a, min(b, c));
    ivec2 high = max(a, max(b, c));
    const int HALF = 1 << (SUBPIXEL_BITS - 1);
    ivec2 first = max((low + HALF - 1) >> SUBPIXEL_BITS, 0);
    ivec2 size = min((high - HALF) >> SUBPIXEL_BITS, ivec2(pass.view.size) - 1) - first + 1;
    bool is_snapped = min(depth.x, min(depth.y, depth.z)) > 0.0;
    if (is_snapped ? min(size.x, size.y) <= 0 : max(depth.x, max(depth.y, depth.z)) <= BEHIND_NEAR_PLANE) return;

    int longest = max(high.x - low.x, high.y - low.y) >> SUBPIXEL_BITS;
    if (!is_snapped || longest >= GUARD_BAND - 1 || size.x * size.y > pass.most_pixels) {
        if (area_sign(triangle, is_snapped) * culled <= 0) leave_to_hardware(triangle);
        return;
    }
    Edges edges = find_edges(a, b, c, first, SUBPIXEL_BITS);
    if (edges.area != 0 && sign(edges.area) != culled) fill(cluster, fade, triangle, edges, first, size);
}

void main() {
    uint entry = entry_at(pass.clusters.head, pass.first_cluster + group_index());
    if (entry == NO_ENTRY) return;
    uint place = pass.clusters.entries.at[entry];
    VisibleCluster cluster = pass.drawn.clusters.at[place];
    Draw draw = draw_of(cluster);
    uint lane = LANE_INDEX;
    if (FEEDS_MESH_SHADER && lane < 4) large_mask[lane] = 0;
    for (uint vertex = lane; vertex < vertex_count(cluster.shape); vertex += gl_WorkGroupSize.x) {
        place_vertex(vertex, view_position(cluster, draw, posed_vertex(cluster, draw, vertex)));
    }
    barrier();
    int culled = culled_sign(cluster, draw);
    uint fade = fade_of(draw.word);
    for (uint triangle = lane; triangle < triangle_count(cluster.shape); triangle += gl_WorkGroupSize.x) {
        draw_triangle(cluster, fade, triangle_payload(place, triangle), culled);
    }
    if (!FEEDS_MESH_SHADER) return;
    barrier();
    uvec4 mask = uvec4(large_mask[0], large_mask[1], large_mask[2], large_mask[3]);
    if (lane == 0 && mask != uvec4(0)) {
        APPEND(pass.large_masks, LargeTriangles(mask, place));
    }
}
