#version 460
// Draws a black line along every silhouette. It is the example of docs/adding-a-pass.md.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uint64_t visibility;
    ColorTarget picture;
    // A pixel is on a silhouette if a neighbour is this many times as far.
    float least_step;
};

#include "common/color.glsl"
#include "common/grid.glsl"
#include "visibility/depth.glsl"

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    float beside = max(scene_z(at - ivec2(1, 0)), scene_z(at + ivec2(1, 0)));
    float above_or_below = max(scene_z(at - ivec2(0, 1)), scene_z(at + ivec2(0, 1)));
    if (max(beside, above_or_below) > pass.least_step * scene_z(at)) {
        pass.picture.pixels.at[pixel_index(at)] = pack_color(vec3(0.0), pass.picture.bgra);
    }
}
