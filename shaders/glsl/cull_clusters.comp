#version 460
// Picks each draw's level of detail cluster by cluster, and culls what it picks. One invocation a cluster.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"
#include "culling.glsl"
#include "instance.glsl"
#ifdef CULL_SHADER
#include "cull_shader.glsl"
#endif

layout(local_size_x = GROUP_SIZE) in;

// A cluster asks this of its own level and its children ask it of their parent's, with the same numbers. So they agree.
bool is_fine_enough(Draw draw, vec4 sphere, float error) {
    precise float radius = sphere.w * abs(draw.scale);
    return error <= allowed_error(apply(draw.view_from_model, sphere.xyz), radius) / abs(draw.scale);
}

void emit(VisibleCluster cluster, uint list) {
    uint entry = reserve(list);
    if (entry != NO_ROOM) Out_VisibleCluster(frame.lists[list].address).at[entry] = cluster;
}

void count_triangles(uint triangles) {
    triangles = subgroupAdd(triangles);
    if (subgroupElect() && atomicAdd(frame.counters.at[0].triangles[0], triangles) > ~triangles) {
        atomicAdd(frame.counters.at[0].triangles[1], 1);
    }
}

void main() {
    uint index = group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
    uint run = push.list == LIST_RUNS ? RUN_CLUSTERS : 1;
    uint entry = input_entry(index / run);
    if (entry == NO_ROOM) return;
    uvec2 pair = In_uvec2(frame.lists[push.list].address).at[entry] + uvec2(0, index % run);
    Draw draw = In_Draw(frame.lists[LIST_DRAWS].address).at[pair.x];
    if (pair.y >= draw.cluster_count) return;
    Cluster cluster = In_Cluster(geometry_at(draw.model + In_ModelHeader(geometry_at(draw.model)).at[0].clusters)).at[pair.y];
    if (push.list == LIST_RUNS) {
        if (!is_fine_enough(draw, cluster.lod_sphere, cluster.error)) return;
        if (is_fine_enough(draw, cluster.parent_sphere, cluster.parent_error)) return;
    }

    if (frame_has(WINDY)) cluster.half_size += abs(frame.motions.at[pair.x].reach);
    Box box = Box(apply(draw.view_from_model, cluster.center), scale_columns(linear_part(draw.view_from_model), cluster.half_size));
    uint verdict = judge(box, footprint(box, LEAF_MARGIN), SKIP_CLUSTERS);
#ifdef CULL_SHADER
    if (verdict == KEEP) verdict = ask_of_cluster(box, draw.slot, cluster.shape >> 8 & 255);
#endif
    COUNT_STAGE(selected_triangles, cluster.shape >> 8 & 255)
    COUNT_STAGE(framed_triangles, verdict < TOO_SMALL ? cluster.shape >> 8 & 255 : 0)
    if (verdict == RETRY) {
        uint retry = reserve(LIST_RETRY_CLUSTERS);
        if (retry != NO_ROOM) Out_uvec2(frame.lists[LIST_RETRY_CLUSTERS].address).at[retry] = pair;
    }
    if (verdict != KEEP) return;
    count_triangles(cluster.shape >> 8 & 255);
    VisibleCluster visible = VisibleCluster(pair.x, draw.model + cluster.geometry, cluster.shape, draw.model + cluster.material);
    if ((cluster.shape & MASKED) == 0) emit(visible, LIST_CLUSTERS);
    else emit(visible, LIST_CLUSTERS + 1);
}
