#version 460
// For strategies that issue their own draws: lists every cluster of every piece, where those draws and shading will
// look for it. One invocation a cluster. `push.level` batches are at `push.source`, and the templates at `push.destination`.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"

layout(local_size_x = GROUP_SIZE) in;

void main() {
    uint index = group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
    if (index >= push.count) return;
    In_Batch batches = In_Batch(push.source);
    uint low = 0, high = push.level;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (batches.at[middle].first_cluster <= index) low = middle;
        else high = middle;
    }
    Batch batch = batches.at[low];
    uint within = index - batch.first_cluster;
    VisibleCluster cluster = In_VisibleCluster(push.destination).at[batch.first_template + within % batch.template_count];
    cluster.draw = batch.first_piece + within / batch.template_count;
    // A piece beyond the view distance is left with no triangles.
    if (In_Draw(frame.lists[LIST_DRAWS].address).at[cluster.draw].cluster_count == 0) cluster.shape = 0;
    Out_VisibleCluster(frame.lists[LIST_CLUSTERS].address).at[index] = cluster;
}
