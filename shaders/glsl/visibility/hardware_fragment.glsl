// What the hardware's fragments do. They go into the visibility buffer just as compute's do.
//
// Where the pass has a depth image, it only spares this shader the fragments that are already hidden.
#include "visibility/write_pixel.glsl"
#ifdef ALPHA_TEST
#include "visibility/alpha_test.glsl"
layout(location = 2) flat in uint material;
layout(location = 3) in vec3 inputs;
#endif

layout(early_fragment_tests) in;

void draw_fragment(uint payload, bool is_culled) {
#ifdef ALPHA_TEST
    float uv_area = abs(cross2(dFdx(inputs.xy), dFdy(inputs.xy)));
#endif
    // A helper's pixel may lie outside the picture.
    if (gl_HelperInvocation || is_culled) return;
    uint pixel = band_index(pass.view.size.x, NEAREST_INT(floor(gl_FragCoord.xy)));
    float depth = max(gl_FragCoord.z, 1e-30);
    if (!may_win(pixel, depth)) return;
#ifdef ALPHA_TEST
    if (!is_solid(material, inputs, uv_area, pixel, depth, payload)) return;
#endif
    write_pixel(pixel, depth, payload, BY_HARDWARE);
}
