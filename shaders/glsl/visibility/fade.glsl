// Cross-fades a plant from its mesh to its impostor. Each pixel shows exactly one of the two, so nothing is blended.
// A fade is the number of pixels in each square of `FADE_STEPS` that the impostor has. Needs `pass.view`.
#include "common/pass.glsl"

uint fade_of_word(uint word) {
    return word >> FADE_SHIFT & MOST_BRANCHES;
}

uint fade_of_shape(uint shape) {
    return shape >> SHAPE_FADE_SHIFT;
}

bool is_impostors_pixel(uint fade, ivec2 pixel) {
    // The pattern hangs on the principal point, so that a picked pixel shows what it does in the whole picture. That
    // point is a whole or a half pixel, and neither may round two ways.
    uvec2 at = uvec2(pixel - ivec2(floor(pass.view.principal + 0.52))) & 3;
    // Bayer's matrix, at four bits an entry, in two halves of two rows.
    uint rows = at.y < 2 ? 0x6e4ca280u : 0x5d7f91b3u;
    return (rows >> (at.y % 2 * 16 + at.x * 4) & 15) < fade;
}
