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
    Entries_uint triangles;
    // For `FROM_CLUSTERS`.
    Entries_VisibleCluster clusters;
};

// One of the `FROM_` constants.
layout(constant_id = 0) const uint SOURCE = FROM_TRIANGLES;
