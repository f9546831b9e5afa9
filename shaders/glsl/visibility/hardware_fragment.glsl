// What the hardware's fragments do. They go into the visibility buffer just as compute's do.
//
// Where the pass has a depth image, it only spares this shader the fragments that are already hidden.
#include "visibility/write_pixel.glsl"
#ifdef ALPHA_TEST
#include "visibility/alpha_test.glsl"
#include "visibility/fade.glsl"
layout(location = 2) flat in uint material;
layout(location = 3) in vec3 inputs;
// The cluster's, and its draw's.
layout(location = 4) flat in uint shape;
layout(location = 5) flat in uint word;
#endif

layout(early_fragment_tests) in;

void draw_fragment(uint payload, bool is_culled) {
#ifdef ALPHA_TEST
    float uv_area = abs(cross2(dFdx(inputs.xy), dFdy(inputs.xy)));
#endif
    // A helper's pixel may lie outside the picture.
    if (gl_HelperInvocation || is_culled) return;
    ivec2 at = NEAREST_INT(floor(gl_FragCoord.xy));
#ifdef ALPHA_TEST
    if (is_impostors_pixel(fade_of(word), at)) return;
#endif
    uint pixel = band_index(pass.view.size.x, at);
    float depth = max(gl_FragCoord.z, 1e-30);
    if (!may_win(pixel, depth)) return;
#ifdef ALPHA_TEST
    if ((shape & MASKED) != 0 && !is_solid(material, inputs, uv_area, pixel, depth, payload)) return;
#endif
    write_pixel(pixel, depth, payload, BY_HARDWARE);
}
