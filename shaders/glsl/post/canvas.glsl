// What canvas.vert and canvas.frag are told.
#include "common/prelude.glsl"

struct Parameters {
    In_CanvasVertex vertices;
    // Premultiplied sRGB bytes.
    In_uint image;
    uvec2 image_size;
    uvec2 output_size;
};

#include "common/pass.glsl"
