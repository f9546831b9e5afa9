#version 460
// There are no attachments: a fragment goes into the visibility buffer just as compute's do.
#include "visibility/raster_hardware.glsl"

#include "visibility/write_pixel.glsl"

layout(location = 0) flat in uint payload;
layout(location = 1) flat in int culled;
#ifdef ALPHA_TEST
#include "visibility/alpha_test.glsl"
layout(location = 2) flat in uint material;
layout(location = 3) in vec3 inputs;
#endif

void main() {
#ifdef ALPHA_TEST
    float uv_area = abs(cross2(dFdx(inputs.xy), dFdy(inputs.xy)));
#endif
    // A helper's atomics return nothing useful, and its pixel may lie outside the picture.
    if (gl_HelperInvocation || culled == (gl_FrontFacing ? -1 : 1)) return;
    uint pixel = uint(gl_FragCoord.y) * pass.view.size.x + uint(gl_FragCoord.x);
    float depth = max(gl_FragCoord.z, 1e-30);
    if (!may_win(pixel, depth)) return;
#ifdef ALPHA_TEST
    if (!is_solid(material, inputs, uv_area, pixel, depth, payload)) return;
#endif
    write_pixel(pixel, depth, payload, BY_HARDWARE);
}
