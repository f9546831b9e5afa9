#version 460
// For strategies that issue their own draws: lists every cluster of every piece, where those draws and shading will
// look for it. One invocation a cluster.
#include "common/prelude.glsl"

struct Parameters {
    Scene scene;
    In_Batch batches;
    In_VisibleCluster templates;
    In_Draw draws;
    Atomic_VisibleCluster visible;
    Places places;
    // The place of each cluster.
    Out_uint listed;
    uint batch_count;
    uint cluster_count;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"
#include "visibility/cone.glsl"
#include "visibility/places.glsl"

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
    Cluster record = cluster_at(cluster.draw);
    cluster.draw = batch.first_piece + within / batch.template_count;
    Draw draw = pass.draws.at[cluster.draw];
    uint hashed = scramble(index);
    // A piece beyond the view distance has no pages, and the rest of its draw is not written.
    bool is_drawn = draw.first_page != NO_PAGE;
    if (is_drawn) {
        hashed = hash_of_cluster(draw, record);
        is_drawn = !faces_away(draw, record);
    }
    if (!is_drawn) cluster.shape = without_triangles(cluster.shape);
    uint place = take_place(pass.places, hashed);
    pass.visible.at[place] = cluster;
    pass.listed.at[index] = place;
}
