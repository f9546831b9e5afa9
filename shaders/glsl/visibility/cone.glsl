// Finds the clusters that show the eye nothing but back faces. Needs `pass.scene`.
#include "residency/geometry.glsl"

// `offset` is its record's.
Cluster cluster_at(uint offset) {
    return In_Cluster(geometry_at(offset)).at[0];
}

// It is decided in the model's space, since no affine map turns a face towards the eye. `assets/src/cook/cone.rs` tests
// the same rule.
bool faces_away(Draw draw, Cluster cluster) {
    vec4 cone = unpackSnorm4x8(cluster.cone);
    vec3 ray = cluster.center - draw.eye;
    float radius = length(cluster.half_size);
    bool is_behind = dot(ray, normalize(cone.xyz)) - radius > cone.w * (length(ray) + radius);
    return (draw.word & HAS_CONES) != 0 && cluster.cone != NO_CONE && is_behind;
}

// Snapping can turn a sliver to face the eye, so every strategy leaves out the same clusters. Those that cull nothing
// list them with this shape.
uint without_triangles(uint shape) {
    return shape & ~0xffffu;
}
