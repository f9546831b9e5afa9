// What raster_hardware.vert and raster_hardware.frag are told.
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    RasterTarget target;
    LayerTarget layers;
    // For `FROM_TRIANGLES`: their payloads.
    In_uint large_payloads;
    // For the others: the clusters' places. `FROM_CLUSTERS` starts at `first_cluster` of them.
    Entries_uint clusters;
    uint first_cluster;
};

// One of the `FROM_` constants.
layout(constant_id = 0) const uint SOURCE = FROM_BATCH;
