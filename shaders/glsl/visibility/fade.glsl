// Cross-fades a plant from its mesh to its impostor. Each pixel shows exactly one of the two, so nothing is blended.
// A fade is how many pixels of every `FULL_FADE` the impostor has. Needs `pass.view`.
#include "common/pass.glsl"

// `word` is a draw's or an impostor piece's.
uint fade_of(uint word) {
    return word >> FADE_SHIFT & MOST_BRANCHES;
}

bool is_impostors_pixel(uint fade, ivec2 pixel) {
    // The pattern hangs on the principal point, so that a picked pixel shows what it does in the whole picture. Without
    // jitter that point is a whole or a half pixel, and neither may round two ways.
    uvec2 at = uvec2(pixel - ivec2(floor(pass.view.principal + 0.52)));
    // Jimenez's interleaved gradient noise. It thins every row and column evenly, where Bayer's matrix would take a
    // quarter of a stem at once.
    return (143 * at.x + 79 * at.y) % FULL_FADE < fade;
}
