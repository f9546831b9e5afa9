// The device's profile. `gpu/src/profile.rs` gives the values, and explains them.

// A pass whose workgroups each share one cluster or impostor declares `layout(local_size_x_id = TEAM_SIZE_ID) in`.
#define TEAM_SIZE_ID 8
layout(constant_id = 9) const bool RUNS_IN_STEP = false;
layout(constant_id = 10) const bool HAS_SLOW_ATOMICS = false;
// `common/grid.glsl` has the tile's width and height, whose ids are 11 and 12.
layout(constant_id = 13) const bool SPLITS_IN_ADVANCE = false;

// The same as gl_LocalInvocationIndex, for which lavapipe divides in every invocation.
#define LANE_INDEX (RUNS_IN_STEP ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationIndex)

// A loop's `index`, for a read that is the same in all lanes. Lavapipe 26 goes through a loop's body once more after the
// last lane has left, and still makes such reads. `count` must be above 0.
uint held_below(uint index, uint count) {
    return RUNS_IN_STEP ? min(index, count - 1) : index;
}
