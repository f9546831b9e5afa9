// Picks a draw's level of detail cluster by cluster. Needs `pass.scene`, `pass.motions`, and a function
// `allowed_error`.
#include "visibility/box.glsl"
#include "visibility/cone.glsl"

// A cluster asks this of its own level, and its children ask it of their parent's with the same numbers. So they agree.
bool is_fine_enough(Draw draw, vec4 sphere, float error) {
    precise float radius = sphere.w * abs(draw.scale);
    return error <= allowed_error(draw.word, apply(draw.view_from_model, sphere.xyz), radius) / abs(draw.scale);
}

bool is_selected(Draw draw, Cluster cluster) {
    return is_fine_enough(draw, cluster.lod_sphere, cluster.error)
        && !is_fine_enough(draw, cluster.parent_sphere, cluster.parent_error);
}

// It holds the cluster in any wind.
Box cluster_box(uint draw_index, Draw draw, Cluster cluster) {
    if ((draw.word & AT_REST) == 0) cluster.half_size += abs(pass.motions.at[draw_index].reach);
    mat3 axes = scale_columns(linear_part(draw.view_from_model), cluster.half_size);
    return Box(apply(draw.view_from_model, cluster.center), axes);
}

VisibleCluster as_visible(uint draw_index, Draw draw, Cluster cluster) {
    return VisibleCluster(draw_index, draw.model + cluster.geometry, cluster.shape, draw.model + cluster.material);
}
