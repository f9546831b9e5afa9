// What the passes share that draw the lights' shadows. Their view is at the eye, along the world's axes. Needs
// `pass.casting`.
#include "common/pass.glsl"
#include "lights/cube.glsl"
#include "visibility/box.glsl"

// A piece's word keeps its light's cube where it would keep a cascade of the sun's.
uint cube_of(uint piece_word) {
    return piece_word >> CASCADE_SHIFT & SHADOWED_LIGHTS - 1;
}

// A shadow's texel counts as a pixel.
float pixels_per_metre(uint piece_word, vec3 center, float radius) {
    ShadowCube cube = pass.casting.cubes.at[cube_of(piece_word)];
    return 0.5 * float(pass.casting.side) / max(distance(center, cube.position) - radius, cube.bulb_radius);
}

float allowed_error(uint piece_word, vec3 center, float radius) {
    return pass.casting.error_texels / pixels_per_metre(piece_word, center, radius);
}

// A bit for each of a cube's faces that are needed, and that a box may be drawn into.
uint faces_touched(uint index, Box box) {
    ShadowCube cube = pass.casting.cubes.at[index];
    vec3 center = box.center - cube.position;
    vec3 extent = reach(box.axes) + rounding(box);
    return length(max(abs(center) - extent, 0.0)) < cube.range ? faces_under(center, extent) & cube.faces : 0;
}
