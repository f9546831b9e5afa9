// Needs `pass.scene`.
#include "residency/geometry.glsl"

// What the alpha test needs of a vertex: the base colour texture's coordinates, and the alpha that multiplies the
// texture's.
vec3 alpha_inputs(VisibleCluster cluster, uint vertex) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(cluster.material));
    uint flags = material.at[0].flags;
    TextureUse use = material.at[0].textures[BASE_COLOR_TEXTURE];
    vec3 inputs = vec3(0.0, 0.0, material.at[0].base_color.a);
    if (use.texture != NO_TEXTURE) inputs.xy = texture_uv(use, vertex_uv(cluster, flags, vertex, use.options & 1));
    if ((flags & HAS_COLOR) != 0) inputs.z *= vertex_color(cluster, flags, vertex).a;
    return inputs;
}

// A column for each vertex.
mat3 triangle_alpha_inputs(VisibleCluster cluster, uvec3 vertices) {
    return mat3(
        alpha_inputs(cluster, vertices.x), alpha_inputs(cluster, vertices.y), alpha_inputs(cluster, vertices.z));
}

// Twice the triangle's signed area in the texture.
float uv_cross(mat3 inputs) {
    return cross2(inputs[1].xy - inputs[0].xy, inputs[2].xy - inputs[0].xy);
}
