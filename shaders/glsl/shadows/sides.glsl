// Which sides of a cluster cast a shadow. Needs what `visibility/select_clusters.glsl` does.
#include "visibility/select_clusters.glsl"

// Light does not pass through the back of a roof, even if the eye does. It is only in a closed surface that the fronts
// are enough.
bool casts_from_behind(Draw draw, Cluster cluster) {
    return (In_MaterialRecord(geometry_at(draw.model + cluster.material)).at[0].flags & CLOSED) == 0;
}

bool casts_nothing(Draw draw, Cluster cluster) {
    return faces_away(draw, cluster) && !casts_from_behind(draw, cluster);
}

VisibleCluster as_caster(DrawCluster found, Draw draw, Cluster cluster) {
    VisibleCluster caster = as_visible(found, draw, cluster);
    if (casts_from_behind(draw, cluster)) caster.shape |= DOUBLE_SIDED;
    return caster;
}
