// Reads the cooked models. Needs `pass.scene`.
#include "common/pass.glsl"

// The address of a word of the geometry buffer.
uint64_t geometry_at(uint offset) {
    return uint64_t(pass.scene.geometry) + uint64_t(offset) * 4;
}

ModelHeader model_header(uint model) {
    return In_ModelHeader(geometry_at(model)).at[0];
}

// `shape` is a cluster's.
uint vertex_count(uint shape) {
    return shape & 255;
}

uint triangle_count(uint shape) {
    return shape >> 8 & 255;
}

// A cluster's triangles follow its vertices, which have four words each.
uint triangles_offset(VisibleCluster cluster) {
    return cluster.geometry + 4 * vertex_count(cluster.shape);
}

uvec3 triangle_vertices(VisibleCluster cluster, uint triangle) {
    uint word = pass.scene.geometry.at[triangles_offset(cluster) + triangle];
    return uvec3(word, word >> 8, word >> 16) & 255;
}

ClusterVertex cluster_vertex(VisibleCluster cluster, uint vertex) {
    // A GPU merges any loads of its four words. A CPU gathers each from every lane, and so is faster with two long
    // ones.
    In_uint64_t halves = In_uint64_t(geometry_at(cluster.geometry + 4 * vertex));
    uvec4 words = uvec4(unpackUint2x32(halves.at[0]), unpackUint2x32(halves.at[1]));
    return ClusterVertex(uintBitsToFloat(words.xyz), words.w);
}

// The offset of a vertex's attribute `which`, where `flags` are its material's.
uint attribute_offset(VisibleCluster cluster, uint flags, uint vertex, uint which) {
    const uint TWO_WORDS = HAS_UV0 | HAS_UV1;
    const uint ALL = TWO_WORDS | HAS_COLOR | HAS_TANGENT;
    uint stride = bitCount(flags & ALL) + bitCount(flags & TWO_WORDS);
    uint before = bitCount(flags & (which - 1)) + bitCount(flags & TWO_WORDS & (which - 1));
    return triangles_offset(cluster) + triangle_count(cluster.shape) + vertex * stride + before;
}

vec2 vertex_uv(VisibleCluster cluster, uint flags, uint vertex, uint uv_set) {
    uint offset = attribute_offset(cluster, flags, vertex, HAS_UV0 << uv_set);
    return uintBitsToFloat(uvec2(pass.scene.geometry.at[offset], pass.scene.geometry.at[offset + 1]));
}

vec4 vertex_color(VisibleCluster cluster, uint flags, uint vertex) {
    vec4 stored = unpackUnorm4x8(pass.scene.geometry.at[attribute_offset(cluster, flags, vertex, HAS_COLOR)]);
    return vec4(stored.rgb * stored.rgb, stored.a);
}

vec2 texture_uv(TextureUse use, vec2 uv) {
    return vec2(dot(use.u_row, vec3(uv, 1.0)), dot(use.v_row, vec3(uv, 1.0)));
}
