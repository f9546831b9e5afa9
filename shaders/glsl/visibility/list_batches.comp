#version 460
// For strategies that issue their own draws: lists every cluster of every piece, where those draws and shading will
// look for it. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    In_Batch batches;
    In_VisibleCluster templates;
    In_Draw draws;
    Out_VisibleCluster clusters;
    uint batch_count;
    uint cluster_count;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"

layout(local_size_x = GROUP_SIZE) in;

Batch batch_of(uint cluster) {
    uint low = 0;
    uint high = pass.batch_count;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        if (pass.batches.at[middle].first_cluster <= cluster) {
            low = middle;
        } else {
            high = middle;
        }
    }
    return pass.batches.at[low];
}

void main() {
    uint index = item_index();
    if (index >= pass.cluster_count) return;
    Batch batch = batch_of(index);
    uint within = index - batch.first_cluster;
    VisibleCluster cluster = pass.templates.at[batch.first_template + within % batch.template_count];
    cluster.draw = batch.first_piece + within / batch.template_count;
    // A piece beyond the view distance is left with no triangles.
    if (pass.draws.at[cluster.draw].cluster_count == 0) cluster.shape = 0;
    pass.clusters.at[index] = cluster;
}
