#version 460
// Draws the casters' large triangles into the dirty pages. One workgroup a triangle's strip of one row of pages.
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    ShadowGrid grid;
    In_uint dirty_rows;
    Atomic_uint texels;
    Entries_CasterStrip strips;
};

#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "shadows/caster_vertices.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

// An edge whose function needs 64 bits. The function is not negative on the triangle's side.
struct LongEdge {
    ivec2 from;
    ivec2 normal;
};

// What varies over a triangle. It follows the corners as they were before snapping.
struct CasterPlane {
    vec2 origin;
    // From a texel's place relative to `origin`, to the weights of the second and the third corner.
    mat2 weights_from_texel;
    vec3 depths;
#ifdef ALPHA_TEST
    mat3 inputs;
    float uv_area;
#endif
};

LongEdge long_edge(ivec2 from, ivec2 to, int side) {
    return LongEdge(from, ivec2(from.y - to.y, to.x - from.x) * side);
}

bool is_within(LongEdge edge, ivec2 texel) {
    ivec2 offset = (texel << SUBTEXEL_BITS) + (1 << SUBTEXEL_BITS - 1) - edge.from;
    return int64_t(edge.normal.x) * offset.x + int64_t(edge.normal.y) * offset.y >= 0;
}

// Whether any of `area` is on the triangle's side.
bool reaches_within(LongEdge edge, Footprint area) {
    return is_within(edge, mix(area.first, area.last, greaterThan(edge.normal, ivec2(0))));
}

void draw_texel(VisibleCluster cluster, CasterPlane plane, uint cascade, ivec2 at) {
    vec2 weights = plane.weights_from_texel * (vec2(at) + 0.5 - plane.origin);
    vec3 depths = plane.depths;
    // A sliver's plane runs wild in the texels that snapping has given it.
    float depth = depths.x + dot(weights, depths.yz - depths.x);
    depth = clamp(depth, min(depths.x, min(depths.y, depths.z)), max(depths.x, max(depths.y, depths.z)));
    uint texel = texel_index(pass.grid.page_shift, cascade, at);
    if (!may_shade(texel, depth)) return;
#ifdef ALPHA_TEST
    if (!casts_shadow(cluster, plane.inputs * vec3(1.0 - weights.x - weights.y, weights), plane.uv_area, at)) return;
#endif
    write_texel(texel, depth);
}

void main() {
    uint entry = entry_at(pass.strips.head, group_index());
    if (entry == NO_ENTRY) return;
    CasterStrip strip = pass.strips.entries.at[entry];
    VisibleCluster cluster = cluster_of(strip.triangle);
    Draw draw = draw_of(cluster);
    uint cascade = cascade_of(draw.word);
    uvec3 vertices = triangle_vertices(cluster, triangle_of(strip.triangle));
    mat3 corners;
    [[unroll]] for (uint i = 0; i < 3; i++) {
        corners[i] = caster_vertex(cluster, draw, vertices[i]);
    }
    CasterPlane plane;
    plane.origin = corners[0].xy;
    plane.weights_from_texel = inverse(mat2(corners[1].xy - corners[0].xy, corners[2].xy - corners[0].xy));
    plane.depths = transpose(corners)[2];
#ifdef ALPHA_TEST
    plane.inputs = triangle_alpha_inputs(cluster, vertices);
    plane.uv_area = abs(uv_cross(plane.inputs) * determinant(plane.weights_from_texel));
#endif
    ivec2 a = snap_texel(corners[0].xy);
    ivec2 b = snap_texel(corners[1].xy);
    ivec2 c = snap_texel(corners[2].xy);
    int side = int(sign(int64_t(b.x - a.x) * (c.y - a.y) - int64_t(b.y - a.y) * (c.x - a.x)));
    LongEdge ab = long_edge(a, b, side);
    LongEdge bc = long_edge(b, c, side);
    LongEdge ca = long_edge(c, a, side);

    Footprint whole = triangle_texels(a, b, c);
    PageRange pages = pages_under(cascade, whole.first, whole.last);
    if (has_no_pages(pages)) return;
    uint shift = pass.grid.page_shift;
    uint columns = column_bits(pages) & pass.dirty_rows.at[row_index(cascade, int(strip.row))];
    for (; columns != 0; columns &= columns - 1) {
        ivec2 corner = pass.grid.cascades[cascade].first_page + ivec2(findLSB(columns), strip.row) << shift;
        Footprint area = Footprint(max(whole.first, corner), min(whole.last, corner + (1 << shift) - 1), 0.0);
        if (is_empty(area) || !(reaches_within(ab, area) && reaches_within(bc, area) && reaches_within(ca, area)))
            continue;
        ivec2 size = area.last - area.first + 1;
        float per_width = 1.0 / float(size.x);
        for (int index = int(LANE_INDEX); index < size.x * size.y; index += int(gl_WorkGroupSize.x)) {
            int y = NEAREST_INT(floor((float(index) + 0.5) * per_width));
            ivec2 at = area.first + ivec2(index - y * size.x, y);
            if (is_within(ab, at) && is_within(bc, at) && is_within(ca, at)) draw_texel(cluster, plane, cascade, at);
        }
    }
}
