// Reads a visible cluster's triangles. Both rasterisers and shading take their vertices from here.
#include "wind.glsl"

// Both rasterisers place vertices on a grid of this many steps a pixel, the one that desktop hardware uses.
const int SUBPIXEL_BITS = 8;
const float SUBPIXELS = float(1 << SUBPIXEL_BITS);

VisibleCluster visible_cluster(uint index) {
    return In_VisibleCluster(frame.lists[LIST_CLUSTERS].address).at[index];
}

Draw draw_of(VisibleCluster cluster) {
    return In_Draw(frame.lists[LIST_DRAWS].address).at[cluster.draw];
}

uint vertex_count(VisibleCluster cluster) {
    return cluster.shape & 255;
}

uint triangle_count(VisibleCluster cluster) {
    return cluster.shape >> 8 & 255;
}

uvec3 triangle_vertices(VisibleCluster cluster, uint triangle) {
    uint word = frame.scene.geometry.at[cluster.geometry + 4 * vertex_count(cluster) + triangle];
    return uvec3(word, word >> 8, word >> 16) & 255;
}

ClusterVertex cluster_vertex(VisibleCluster cluster, uint vertex) {
    return In_ClusterVertex(geometry_at(cluster.geometry)).at[vertex];
}

// The one vertex function: where a vertex is in view space.
vec3 view_position(VisibleCluster cluster, Draw draw, ClusterVertex vertex) {
    if (frame_has(WINDY)) vertex.position = swayed(frame.motions.at[cluster.draw], vertex.position, frame.gusts.phases);
    return apply(draw.view_from_model, vertex.position);
}

// The position on the sub-pixel grid. False if the point is behind the near plane or far outside the picture.
bool snap(vec3 position, out vec2 snapped) {
    precise vec2 pixel = position.xy * (frame.view.focal / lens(position.z)) + frame.view.principal;
    snapped = roundEven(pixel * SUBPIXELS);
    return position.z >= frame.view.near && depth_of(position.z) > 0.0 && max(abs(pixel.x), abs(pixel.y)) < 32768.0;
}

// Which sign of area on the screen is not drawn; 0 for neither. With y down, a front face's is negative.
int culled_sign(VisibleCluster cluster, Draw draw) {
    return (cluster.shape & DOUBLE_SIDED) != 0 ? 0 : draw.scale < 0.0 ? -1 : 1;
}

// The offset of a vertex's attribute `which`, where `flags` are its material's.
uint attribute_offset(VisibleCluster cluster, uint flags, uint vertex, uint which) {
    const uint PAIRS = HAS_UV0 | HAS_UV1, ALL = PAIRS | HAS_COLOR | HAS_TANGENT;
    uint stride = bitCount(flags & ALL) + bitCount(flags & PAIRS);
    uint before = bitCount(flags & (which - 1)) + bitCount(flags & PAIRS & (which - 1));
    return cluster.geometry + 4 * vertex_count(cluster) + triangle_count(cluster) + vertex * stride + before;
}

vec2 vertex_uv(VisibleCluster cluster, uint flags, uint vertex, uint uv_set) {
    uint offset = attribute_offset(cluster, flags, vertex, HAS_UV0 << uv_set);
    return uintBitsToFloat(uvec2(frame.scene.geometry.at[offset], frame.scene.geometry.at[offset + 1]));
}

vec4 vertex_color(VisibleCluster cluster, uint flags, uint vertex) {
    vec4 stored = unpackUnorm4x8(frame.scene.geometry.at[attribute_offset(cluster, flags, vertex, HAS_COLOR)]);
    return vec4(stored.rgb * stored.rgb, stored.a);
}
