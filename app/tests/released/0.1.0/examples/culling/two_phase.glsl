// Frustum and occlusion culling that remembers. An instance that passed the occlusion test is trusted for the next few
// frames and not tested, which keeps too much but never too little.
//
//     gleaner verify demo:city --path walk --strategy examples/culling/two_phase.glsl --cull-param TRUSTED_FRAMES=8

#ifndef TRUSTED_FRAMES
#define TRUSTED_FRAMES 4
#endif

bool in_view(vec3 center, vec3 half_size, View view) {
    for (int i = 0; i < 5; i++) {
        vec4 plane = view.planes[i];
        if (dot(plane.xyz, center) + plane.w < -dot(abs(plane.xyz), half_size)) return false;
    }
    return true;
}

bool keep(Instance instance, View view) {
    if (!in_view(instance.center, instance.half_size, view)) return false;
    if (view.frame < instance_state(instance)) return true;
    if (is_occluded(instance.center, instance.half_size)) return false;
    instance_state(instance) = view.frame + uint(TRUSTED_FRAMES);
    return true;
}

bool keep_cluster(Cluster cluster, View view) {
    return in_view(cluster.center, cluster.half_size, view) && !is_occluded(cluster.center, cluster.half_size);
}
