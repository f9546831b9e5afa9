#version 460
// Picks each caster's level of detail, and keeps the clusters that touch a dirty face. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    Scene scene;
    LampCasting casting;
    In_uint dirty;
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
#include "lights/casting.glsl"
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
    uint cube = cube_of(draw.word);
    if ((faces_touched(cube, cluster_box(candidate.draw, draw, cluster)) & pass.dirty.at[cube]) == 0) return;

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
