// Makes a pass one over a grid. A workgroup covers a *tile* of it, whose shape is in the device's profile.
#include "common/profile.glsl"

layout(local_size_x_id = 11, local_size_y_id = 12) in;

// This invocation's, in a workgroup that covers `tile`.
ivec2 place_in_tile(uvec2 tile) {
    uvec2 within = gl_WorkGroupSize.y == 1 ? uvec2(LANE_INDEX, 0) : gl_LocalInvocationID.xy;
    return ivec2(tile * gl_WorkGroupSize.xy + within);
}

// It may lie beyond the grid.
ivec2 grid_place() {
    return place_in_tile(gl_WorkGroupID.xy);
}
