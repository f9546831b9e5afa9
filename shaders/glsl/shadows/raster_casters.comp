#version 460
// Draws the small triangles of the casters' clusters, and lists the others in strips. One workgroup a cluster.
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    ShadowGrid grid;
    In_uint dirty_rows;
    Atomic_uint texels;
    // The pass starts at `first_cluster` of them.
    Entries_VisibleCluster clusters;
    uint first_cluster;
    Append_CasterStrip strips;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "shadows/caster_vertices.glsl"
#include "visibility/edges.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

// A triangle is drawn here if its bounding rectangle has no more texels than this.
const int MOST_TEXELS = 256;

shared ivec2 positions[CLUSTER_VERTICES];
shared float depths[CLUSTER_VERTICES];

void list_strips(uint cascade, uint triangle, Footprint area) {
    PageRange pages = pages_under(cascade, area.first, area.last);
    for (int row = pages.first.y; row <= pages.last.y; row++) {
        if ((pass.dirty_rows.at[row_index(cascade, row)] & column_bits(pages)) != 0) {
            APPEND(pass.strips, CasterStrip(triangle, row));
        }
    }
}

void draw_triangle(VisibleCluster cluster, uint cascade, uint triangle, int culled) {
    uvec3 vertices = triangle_vertices(cluster, triangle_of(triangle));
    ivec2 a = positions[vertices.x];
    ivec2 b = positions[vertices.y];
    ivec2 c = positions[vertices.z];
    Footprint whole = triangle_texels(a, b, c);
    Footprint area = within_cascade(cascade, whole);
    if (is_empty(area)) return;
    // By its whole size, so that it is drawn the same way wherever the cascade's edge lies.
    ivec2 size = min(whole.last - whole.first, MOST_TEXELS) + 1;
    if (size.x * size.y > MOST_TEXELS) {
        int64_t twice_area = int64_t(b.x - a.x) * (c.y - a.y) - int64_t(b.y - a.y) * (c.x - a.x);
        if (twice_area != 0 && sign(twice_area) != culled) list_strips(cascade, triangle, area);
        return;
    }
    Edges edges = find_edges(a, b, c, area.first, SUBTEXEL_BITS);
    if (edges.area == 0 || sign(edges.area) == culled) return;
    float per_area = 1.0 / float(abs(edges.area));
    float first_depth = depths[vertices.x];
    vec2 depth_steps = (vec2(depths[vertices.y], depths[vertices.z]) - first_depth) * per_area;
#ifdef ALPHA_TEST
    mat3 inputs = triangle_alpha_inputs(cluster, vertices);
    float uv_area = abs(uv_cross(inputs)) * per_area * SUBTEXELS * SUBTEXELS;
#endif
    Rows rows = first_row(edges);
    for (int y = area.first.y; y <= area.last.y; y++, rows.weights += edges.per_y) {
        ivec2 span = row_span(edges, rows, area.last.x - area.first.x + 1);
        for (int x = span.x; x <= span.y; x++) {
            ivec3 weights = rows.weights + edges.per_x * x;
            uint texel = texel_index(pass.grid.page_shift, cascade, ivec2(area.first.x + x, y));
            float depth = first_depth + dot(vec2(weights.yz), depth_steps);
            if (!is_inside(edges, weights)) continue;
            if (!may_shade(texel, depth)) continue;
#ifdef ALPHA_TEST
            if (!casts_shadow(cluster, inputs * vec3(weights) * per_area, uv_area, ivec2(area.first.x + x, y)))
                continue;
#endif
            write_texel(texel, depth);
        }
    }
}

void main() {
    uint entry = entry_at(pass.clusters.head, pass.first_cluster + group_index());
    if (entry == NO_ENTRY) return;
    VisibleCluster cluster = pass.clusters.entries.at[entry];
    Draw draw = draw_of(cluster);
    uint lane = LANE_INDEX;
    for (uint vertex = lane; vertex < vertex_count(cluster.shape); vertex += gl_WorkGroupSize.x) {
        vec3 placed = caster_vertex(cluster, draw, vertex);
        positions[vertex] = snap_texel(placed.xy);
        depths[vertex] = placed.z;
    }
    barrier();
    int culled = culled_sign(cluster, draw);
    for (uint triangle = lane; triangle < triangle_count(cluster.shape); triangle += gl_WorkGroupSize.x) {
        draw_triangle(cluster, cascade_of(draw.word), triangle_payload(entry, triangle), culled);
    }
}
