#version 460
// Draws impostors, one texel for each pixel of their rectangles: a small one by one invocation, a large by a workgroup.
#define COMPUTE
#define RASTERISER 3
#include "common.glsl"
#include "lists.glsl"
#include "geometry.glsl"
#include "visibility.glsl"
#include "impostor.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const bool LARGE = false;

void main() {
    uint entry = input_entry(LARGE ? group_index() : group_index() * GROUP_SIZE + gl_LocalInvocationIndex);
    if (entry == NO_ROOM) return;
    uint payload = FIRST_IMPOSTOR_PAYLOAD + shared_index(LIST_IMPOSTORS + uint(LARGE), entry);
    Impostor impostor = impostor_of(payload);
    uint width = impostor.sizes >> 16 & 255, pixels = width * (impostor.sizes >> 24);
    float per_width = 1.0 / float(width);
    for (uint i = LARGE ? gl_LocalInvocationIndex : 0; i < pixels; i += LARGE ? gl_WorkGroupSize.x : 1) {
        uint y = uint((float(i) + 0.5) * per_width);
        ivec2 offset = ivec2(i - y * width, y), at = first_pixel(impostor) + offset;
        uint texel = impostor_texel(impostor, offset);
        if (texel == 0) continue;
        float z = max(impostor.z + dot(impostor.z_slope, vec3(offset, texel & 255)), impostor.nearest_z);
        uint pixel = at.y * frame.view.size.x + at.x;
        if (depth_of(z) > 0.0 && may_win(pixel, depth_of(z))) write_pixel(pixel, depth_of(z), payload);
    }
}
