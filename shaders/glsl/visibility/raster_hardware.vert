#version 460
// Pulls the vertices of the triangles that compute left over, of whole clusters, or of a batch's indexed draw.
#include "visibility/raster_hardware.glsl"

#include "common/lists.glsl"
#include "visibility/vertices.glsl"

layout(push_constant, scalar) uniform BatchBlock {
    BatchDraw batch;
};

layout(location = 0) flat out uint payload;
layout(location = 1) flat out int culled;
#ifdef ALPHA_TEST
#include "visibility/alpha_inputs.glsl"
layout(location = 2) flat out uint material;
layout(location = 3) out vec3 inputs;
#endif

uint find_payload() {
    uint triangle = gl_VertexIndex / 3;
    if (SOURCE == FROM_TRIANGLES) return pass.triangles.entries.at[first_entry(pass.triangles.head) + triangle];
    if (SOURCE == FROM_CLUSTERS) return triangle_payload(first_entry(pass.clusters.head) + gl_InstanceIndex, triangle);
    // A batch's indices count the triangles from the instance's first cluster on, at 128 to a cluster.
    return triangle_payload(batch.first_cluster + gl_InstanceIndex * batch.clusters_per_instance, 0) + triangle;
}

void main() {
    uint found = find_payload();
    VisibleCluster cluster = cluster_of(found);
    payload = found;
    if (triangle_of(found) >= triangle_count(cluster.shape)) {
        gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
        return;
    }
    Draw draw = draw_of(cluster);
    uint vertex = triangle_vertices(cluster, triangle_of(found))[gl_VertexIndex % 3];
    vec3 position = view_position(cluster, draw, cluster_vertex(cluster, vertex));
    // A vertex that is already on the grid cannot be rounded to another place than the one that compute gave it.
    vec2 snapped;
    bool is_snapped = snap(position, snapped);
    float w = lens(position.z);
    vec2 scaled = is_snapped ? snapped / SUBPIXELS * w : position.xy * pass.view.focal + pass.view.principal * w;
    vec2 middle = vec2(pass.view.size) / 2.0;
    float z = pass.view.orthographic ? depth_of(position.z) : pass.view.near;
    gl_Position = vec4((scaled - middle * w) / (middle + float(GUARD_BAND)), z, w);
    culled = culled_sign(cluster, draw);
#ifdef ALPHA_TEST
    material = cluster.material;
    inputs = alpha_inputs(cluster, vertex);
#endif
}
