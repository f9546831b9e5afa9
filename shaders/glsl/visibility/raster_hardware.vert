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
layout(location = 4) flat out uint shape;
layout(location = 5) flat out uint word;
#endif

// One corner of a triangle.
struct Corner {
    // Only that of a triangle's first corner reaches its fragments.
    uint payload;
    // Within the cluster; NO_ENTRY if that has no such triangle.
    uint vertex;
};

Corner large_corner() {
    uint index = gl_VertexIndex;
    if (index < FIRST_CORNER_INDEX) return Corner(index, triangle_of(index));
    uint found = pass.large_payloads.at[index - FIRST_CORNER_INDEX];
    return Corner(found, triangle_vertices(cluster_of(found), triangle_of(found)).x);
}

Corner listed_corner() {
    uint triangle = gl_VertexIndex / 3;
    uint entry = first_entry(pass.clusters.head) + pass.first_cluster + gl_InstanceIndex;
    if (SOURCE == FROM_BATCH) {
        // A batch's indices count the triangles from the instance's first cluster on, at 128 to a cluster.
        entry = batch.first_cluster + gl_InstanceIndex * batch.clusters_per_instance + triangle / CLUSTER_TRIANGLES;
        triangle %= CLUSTER_TRIANGLES;
    }
    uint found = triangle_payload(pass.clusters.entries.at[entry], triangle);
    VisibleCluster cluster = cluster_of(found);
    if (triangle >= triangle_count(cluster.shape)) return Corner(found, NO_ENTRY);
    return Corner(found, triangle_vertices(cluster, triangle)[gl_VertexIndex % 3]);
}

void main() {
    Corner corner = SOURCE == FROM_TRIANGLES ? large_corner() : listed_corner();
    payload = corner.payload;
    if (corner.vertex == NO_ENTRY) {
        gl_Position = vec4(0.0, 0.0, -1.0, 1.0);
        return;
    }
    VisibleCluster cluster = cluster_of(corner.payload);
    Draw draw = draw_of(cluster);
    gl_Position = clip_position(view_position(cluster, draw, posed_vertex(cluster, draw, corner.vertex)));
    // Compute has left no back face.
    culled = SOURCE == FROM_TRIANGLES ? 0 : culled_sign(cluster, draw);
#ifdef ALPHA_TEST
    material = cluster.material;
    shape = cluster.shape;
    word = draw.word;
    inputs = alpha_inputs(cluster, corner.vertex);
#endif
}
