#version 460
// Pulls the vertices of the triangles that compute left over, of whole clusters, one instance each, or of
// a batch's indexed draw.
#include "common.glsl"
#include "lists.glsl"
#include "geometry.glsl"

layout(location = 0) flat out uint payload;
layout(location = 1) flat out int culled;
#ifdef ALPHA_TEST
#include "textures.glsl"
#include "alpha_test.glsl"
layout(location = 2) flat out uint material;
layout(location = 3) out vec3 inputs;
#endif

void main() {
    uint first = first_entry(min(push.list, LIST_COUNT - 1), push.phase), triangle = gl_VertexIndex / 3;
    uint word = push.list == FROM_BATCH ? (push.count + gl_InstanceIndex * push.level << 7) + triangle
        : push.list < LIST_TRIANGLES ? shared_index(push.list, first + gl_InstanceIndex) << 7 | triangle
        : In_uint(frame.lists[push.list].address).at[first + triangle];
    VisibleCluster cluster = visible_cluster(word >> 7);
    payload = word;
    if ((word & 127) >= triangle_count(cluster)) {
        gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
        return;
    }
    Draw draw = draw_of(cluster);
    uint vertex = triangle_vertices(cluster, word & 127)[gl_VertexIndex % 3];
    vec3 position = view_position(cluster, draw, cluster_vertex(cluster, vertex));
    // A vertex that is already on the grid cannot be rounded to another place than the one that compute gave it.
    vec2 snapped;
    float w = lens(position.z);
    vec2 scaled = snap(position, snapped)
        ? snapped / SUBPIXELS * w
        : position.xy * frame.view.focal + frame.view.principal * w;
    vec2 middle = vec2(frame.view.size) / 2.0;
    gl_Position = vec4((scaled - middle * w) / (middle + float(GUARD_BAND)), frame_has(ORTHOGRAPHIC) ? depth_of(position.z) : frame.view.near, w);
    culled = culled_sign(cluster, draw);
#ifdef ALPHA_TEST
    material = cluster.material;
    inputs = alpha_inputs(cluster, vertex);
#endif
}
