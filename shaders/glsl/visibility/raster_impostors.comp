#version 460
// Draws impostors, one texel for each pixel of their rectangles: a small one by one invocation, a large by a workgroup.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    RasterTarget target;
    Entries_Impostor impostors;
};

#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "common/view.glsl"
#include "visibility/impostor.glsl"
#include "visibility/write_pixel.glsl"

// For small impostors it must be GROUP_SIZE.
layout(constant_id = 0) const uint WORKGROUP_SIZE = 64;
layout(constant_id = 1) const bool LARGE = false;
layout(local_size_x_id = 0) in;

void main() {
    uint index = entry_at(pass.impostors.head, LARGE ? group_index() : item_index());
    if (index == NO_ENTRY) return;
    Impostor impostor = pass.impostors.entries.at[index];
    uint width = impostor.sizes >> 16 & 255;
    uint pixels = width * (impostor.sizes >> 24);
    float per_width = 1.0 / float(width);
    for (uint i = LARGE ? gl_LocalInvocationIndex : 0; i < pixels; i += LARGE ? gl_WorkGroupSize.x : 1) {
        uint y = uint((float(i) + 0.5) * per_width);
        ivec2 offset = ivec2(i - y * width, y);
        uint texel = impostor_texel(impostor, offset);
        if (texel == 0) continue;
        float z = max(impostor.z + dot(impostor.z_slope, vec3(offset, texel & 255)), impostor.nearest_z);
        float depth = depth_of(z);
        ivec2 at = first_pixel(impostor) + offset;
        uint pixel = at.y * pass.view.size.x + at.x;
        if (depth > 0.0 && may_win(pixel, depth))
            write_pixel(pixel, depth, FIRST_IMPOSTOR_PAYLOAD + index, BY_IMPOSTOR);
    }
}
