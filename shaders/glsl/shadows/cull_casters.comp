#version 460
// Picks each caster's level of detail, and keeps the clusters that touch a dirty page. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    Scene scene;
    ShadowGrid grid;
    In_uint dirty_rows;
    In_Draw draws;
    In_Motion motions;
    Entries_DrawCluster runs;
    // Those of the clusters that are kept.
    Atomic_uint64_t triangles;
    Append_VisibleCluster opaque;
    Append_VisibleCluster alpha_tested;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "lab/model_costs.glsl"
#include "shadows/pages.glsl"
#include "shadows/sides.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint entry = entry_at(pass.runs.head, item_index() / RUN_CLUSTERS);
    if (entry == NO_ENTRY) return;
    DrawCluster candidate = pass.runs.entries.at[entry];
    if (!pick_from_run(candidate, item_index() % RUN_CLUSTERS)) return;
    Draw draw = pass.draws.at[candidate.draw];
    Cluster cluster = cluster_at(candidate.cluster);
    if (!is_selected(draw, cluster) || casts_nothing(draw, cluster)) return;
    uint cascade = cascade_of(draw.word);
    Box box = cluster_box(candidate.draw, draw, cluster);
    Footprint area = texels_under(cascade, box.center, sun_extent(box));
    if (is_empty(area) || !has_any(pass.dirty_rows, cascade, pages_under(cascade, area.first, area.last))) return;

    COUNT_FOR_MODEL(draw.slot, shadow_triangles, triangle_count(cluster.shape));
    uint triangles = subgroupAdd(triangle_count(cluster.shape));
    if (subgroupElect()) atomicAdd(pass.triangles.at[0], uint64_t(triangles));
    VisibleCluster visible = as_caster(candidate, draw, cluster);
    if ((cluster.shape & MASKED) == 0) {
        APPEND(pass.opaque, visible);
    } else {
        APPEND(pass.alpha_tested, visible);
    }
}
