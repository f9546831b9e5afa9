#version 460
// Picks each draw's level of detail cluster by cluster, and culls what it picks. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Culling culling;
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
    Append_VisibleCluster opaque;
    Append_VisibleCluster alpha_tested;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "residency/geometry.glsl"
#include "visibility/culling.glsl"
#include "visibility/funnel.glsl"
#ifdef CULL_SHADER
#include "lab/cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

// A cluster asks this of its own level, and its children ask it of their parent's with the same numbers. So they agree.
bool is_fine_enough(Draw draw, vec4 sphere, float error) {
    precise float radius = sphere.w * abs(draw.scale);
    return error <= allowed_error(apply(draw.view_from_model, sphere.xyz), radius) / abs(draw.scale);
}

void count_triangles(uint triangles) {
    uint total = subgroupAdd(triangles);
    if (subgroupElect()) atomicAdd(pass.counts.at[0].triangles, uint64_t(total));
}

void main() {
    uint each = pass.are_retries ? 1 : RUN_CLUSTERS;
    uint entry = entry_at(pass.candidates.head, item_index() / each);
    if (entry == NO_ENTRY) return;
    DrawCluster candidate = pass.candidates.entries.at[entry];
    candidate.cluster += item_index() % each;
    Draw draw = pass.draws.at[candidate.draw];
    if (candidate.cluster >= draw.cluster_count) return;
    uint clusters_offset = In_ModelHeader(geometry_at(draw.model)).at[0].clusters;
    Cluster cluster = In_Cluster(geometry_at(draw.model + clusters_offset)).at[candidate.cluster];
    if (!pass.are_retries) {
        if (!is_fine_enough(draw, cluster.lod_sphere, cluster.error)) return;
        if (is_fine_enough(draw, cluster.parent_sphere, cluster.parent_error)) return;
    }

    if (pass.scene.gusts.blow) cluster.half_size += abs(pass.motions.at[candidate.draw].reach);
    mat3 axes = scale_columns(linear_part(draw.view_from_model), cluster.half_size);
    Box box = Box(apply(draw.view_from_model, cluster.center), axes);
    uint triangles = triangle_count(cluster.shape);
    uint verdict = judge(box, footprint(box, LEAF_MARGIN));
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_cluster(box, draw.slot, triangles);
#endif
    COUNT_IN_FUNNEL(selected_triangles, triangles);
    COUNT_IN_FUNNEL(framed_triangles, verdict < TOO_SMALL ? triangles : 0);
    if (verdict == RETRY) {
        APPEND(pass.retries, candidate);
    }
    if (verdict != KEEP) return;

    count_triangles(triangles);
    VisibleCluster visible =
        VisibleCluster(candidate.draw, draw.model + cluster.geometry, cluster.shape, draw.model + cluster.material);
    if ((cluster.shape & MASKED) == 0) {
        APPEND(pass.opaque, visible);
    } else {
        APPEND(pass.alpha_tested, visible);
    }
}
