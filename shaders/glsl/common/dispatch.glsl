// The shapes in which the frame graph runs compute passes over items and lists.
#include "common/profile.glsl"

// Invocations in a workgroup of a pass over items.
const uint GROUP_SIZE = 64;
// Workgroups in a row of a pass over items or over a list.
const uint DISPATCH_WIDTH = 1024;

uint group_index() {
    uint launched = gl_WorkGroupID.y * DISPATCH_WIDTH + gl_WorkGroupID.x;
    if (!SPLITS_IN_ADVANCE) return launched;
    // A list's costly entries lie together. So runs go down the rows, and each thread gets a part of every row.
    const uint RUN = 32;
    uint run = launched / RUN;
    uint rows = gl_NumWorkGroups.y;
    return run % rows * DISPATCH_WIDTH + run / rows * RUN + launched % RUN;
}

// In a pass whose workgroups have GROUP_SIZE invocations.
uint item_index() {
    return group_index() * GROUP_SIZE + LANE_INDEX;
}
