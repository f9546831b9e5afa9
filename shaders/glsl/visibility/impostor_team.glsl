// Shares out the impostors of a pass, and their pixels. Needs `pass.pieces`.
#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "common/pass.glsl"
#include "common/profile.glsl"

#ifdef LARGE
layout(local_size_x_id = TEAM_SIZE_ID) in;
const bool IS_TEAM = true;
#else
layout(local_size_x = GROUP_SIZE) in;
const bool IS_TEAM = false;
#endif

// False if this invocation has none.
bool find_impostor(out ImpostorPiece piece) {
    uint entry = entry_at(pass.pieces.head, IS_TEAM ? group_index() : item_index());
    if (entry == NO_ENTRY) return false;
    piece = pass.pieces.entries.at[entry];
    return true;
}

// The first pixel that this invocation draws.
uint first_of_share() {
    return IS_TEAM ? LANE_INDEX : 0;
}

uint share_step() {
    return IS_TEAM ? gl_WorkGroupSize.x : 1;
}
