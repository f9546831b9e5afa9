// What raster_mesh.mesh and raster_mesh.frag are told.
#extension GL_EXT_mesh_shader : require
#include "common/prelude.glsl"

#pragma variant ALPHA_TEST

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    RasterTarget target;
    LayerTarget layers;
    Entries_LargeTriangles large_masks;
};
