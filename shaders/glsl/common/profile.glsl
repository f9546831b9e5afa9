// The device's profile. `gpu/src/profile.rs` gives the values, and explains them.

// A pass whose workgroups each share one cluster or impostor declares `layout(local_size_x_id = TEAM_SIZE_ID) in`.
#define TEAM_SIZE_ID 8
layout(constant_id = 9) const bool RUNS_IN_STEP = false;
layout(constant_id = 10) const bool HAS_SLOW_ATOMICS = false;
// `common/grid.glsl` has the tile's width and height, whose ids are 11 and 12.
layout(constant_id = 13) const bool SPLITS_IN_ADVANCE = false;

// The same as gl_LocalInvocationIndex, for which lavapipe divides in every invocation.
#define LANE_INDEX (RUNS_IN_STEP ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationIndex)
