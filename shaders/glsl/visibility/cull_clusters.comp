#version 460
// Picks each draw's level of detail cluster by cluster, and culls what it picks. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
    Detail detail;
    CullShaderState user;
    In_Draw draws;
    In_Motion motions;
    // Runs of clusters, or single ones that are tested again.
    Entries_DrawCluster candidates;
    // Retries were picked in the early phase already.
    bool are_retries;
    bool counts_funnel;
    Atomic_CullCounts counts;
    Append_DrawCluster retries;
    Atomic_VisibleCluster visible;
    Places places;
    // The places of the clusters to draw. One that is fading has holes, and so counts as alpha-tested.
    Append_uint opaque;
    Append_uint alpha_tested;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "lab/model_costs.glsl"
#include "visibility/culling.glsl"
#include "visibility/detail.glsl"
#include "visibility/fade.glsl"
#include "visibility/funnel.glsl"
#include "visibility/places.glsl"
#include "visibility/select_clusters.glsl"
#ifdef CULL_SHADER
#include "lab/cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

void count_triangles(uint triangles) {
    uint total = subgroupAdd(triangles);
    if (subgroupElect()) atomicAdd(pass.counts.at[0].triangles, uint64_t(total));
}

void list_visible(VisibleCluster cluster, bool is_fading, uint hashed) {
    uint entry;
    Out_uint entries;
    if ((cluster.shape & MASKED) == 0 && !is_fading) {
        entry = reserve(pass.opaque.head);
        entries = pass.opaque.entries;
    } else {
        entry = reserve(pass.alpha_tested.head);
        entries = pass.alpha_tested.entries;
    }
    if (entry == NO_ENTRY) return;
    uint place = take_place(pass.places, hashed);
    pass.visible.at[place] = cluster;
    entries.at[entry] = place;
}

void main() {
    uint each = pass.are_retries ? 1 : RUN_CLUSTERS;
    uint entry = entry_at(pass.candidates.head, item_index() / each);
    if (entry == NO_ENTRY) return;
    DrawCluster candidate = pass.candidates.entries.at[entry];
    if (!pick_from_run(candidate, item_index() % each)) return;
    Draw draw = pass.draws.at[candidate.draw];
    Cluster cluster = cluster_at(candidate.cluster);
    if (!pass.are_retries && !is_selected(draw, cluster)) return;

    uint triangles = triangle_count(cluster.shape);
    VisibleCluster visible = as_visible(candidate, draw, cluster);
    uint hashed = hash_of_cluster(draw, cluster);
    bool is_back = faces_away(draw, cluster);
    if (is_back) visible.shape = without_triangles(visible.shape);
    Box box = cluster_box(candidate.draw, draw, cluster);
    uint verdict = OUTSIDE;
    if (!is_back || !pass.culling.enabled || !pass.culling.frustum) verdict = judge(box, footprint(box, LEAF_MARGIN));
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_cluster(box, draw, cluster);
#endif
    COUNT_IN_FUNNEL(selected_triangles, triangles);
    COUNT_IN_FUNNEL(framed_triangles, verdict < TOO_SMALL ? triangles : 0);
    if (verdict == RETRY) {
        APPEND(pass.retries, candidate);
    }
    if (verdict != KEEP) return;
    COUNT_FOR_MODEL(draw.slot, triangles, triangles);
    count_triangles(triangles);
    list_visible(visible, fade_of(draw.word) != 0, hashed);
}
