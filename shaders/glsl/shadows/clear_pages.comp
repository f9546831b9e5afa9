#version 460
// Empties the pages that are about to be drawn, and notes what they will hold. One workgroup a page.
#include "common/prelude.glsl"

struct Parameters {
    ShadowGrid grid;
    In_uint dirty_rows;
    In_uint signatures;
    Out_uint held;
    Out_uint texels;
};

#include "common/profile.glsl"
#include "shadows/pages.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

void main() {
    uint column = gl_WorkGroupID.x;
    uint row = gl_WorkGroupID.y;
    if ((pass.dirty_rows.at[row] >> column & 1) == 0) return;
    uint cascade = row / SIDE_PAGES;
    ivec2 page = ivec2(column, row % SIDE_PAGES);
    if (LANE_INDEX == 0) {
        pass.held.at[held_index(cascade, page)] = pass.signatures.at[row * SIDE_PAGES + column];
    }
    uint shift = pass.grid.page_shift;
    ivec2 corner = pass.grid.cascades[cascade].first_page + page << shift;
    for (uint index = LANE_INDEX; index < 1u << 2 * shift; index += gl_WorkGroupSize.x) {
        ivec2 offset = ivec2(index & (1u << shift) - 1, index >> shift);
        pass.texels.at[texel_index(shift, cascade, corner + offset)] = 0;
    }
}
