#version 460
// Turns light into the picture's bytes, when shading was not the last pass.
#include "common.glsl"
#include "screen.glsl"
#include "lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(at, frame.view.size))) write_color(pixel_index(at), radiance_at(at));
}
