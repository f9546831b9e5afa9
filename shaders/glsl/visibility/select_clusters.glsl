// Picks a draw's level of detail cluster by cluster. Needs `pass.scene`, `pass.motions`, and a function
// `allowed_error`.
#include "residency/pages.glsl"
#include "visibility/box.glsl"
#include "visibility/cone.glsl"
#include "visibility/lod.glsl"

// Makes `run` name the cluster at `place` in it. False if it has none there.
bool pick_from_run(inout DrawCluster run, uint place) {
    bool has_one = place <= run.draw >> RUN_LAST_SHIFT;
    run = DrawCluster(run.draw & (1u << RUN_LAST_SHIFT) - 1, run.cluster + place * CLUSTER_WORDS);
    return has_one;
}

// A cluster that is too coarse stands in for its finer page while that is missing.
bool is_selected(Draw draw, Cluster cluster) {
    if (is_fine_enough(draw, cluster.parent_sphere, cluster.parent_error)) return false;
    if (cluster.finer_page == NO_PAGE || is_fine_enough(draw, cluster.lod_sphere, cluster.error)) return true;
    return page_place(draw.first_page + cluster.finer_page) == 0;
}

// It holds the cluster in its pose, and in any wind.
Box cluster_box(uint draw_index, Draw draw, Cluster cluster) {
    follow_pose(draw, cluster.center, cluster.half_size);
    if ((draw.word & AT_REST) == 0) cluster.half_size += abs(pass.motions.at[draw_index].reach);
    mat3 axes = scale_columns(linear_part(draw.view_from_model), cluster.half_size);
    return Box(apply(draw.view_from_model, cluster.center), axes);
}

VisibleCluster as_visible(DrawCluster found, Draw draw, Cluster cluster) {
    return VisibleCluster(found.draw, found.cluster + cluster.geometry, cluster.shape, draw.model + cluster.material);
}
