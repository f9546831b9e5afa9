#version 460
// Finds each plume's tier, steps and sort key, and lists the fires in view. One invocation a nozzle, then one a fire.
#define COMPUTE
#include "common.glsl"
#include "lists.glsl"
#include "culling.glsl"
#include "instance.glsl"
#include "pose.glsl"

layout(local_size_x = GROUP_SIZE) in;

#define COUNTS frame.counters.at[0].effects

bool sphere_in_view(vec3 center, float radius) {
    vec2 low = frame.view.principal / frame.view.focal, high = vec2(frame.view.size) / frame.view.focal - low;
    vec4 slopes = vec4(low, high);
    return center.z > -radius && all(greaterThan(vec4(center.xy, -center.xy) + slopes * center.z, -radius * sqrt(1.0 + slopes * slopes)));
}

void judge_plume(uint nozzle) {
    Pose pose = frame.effects.nozzles.at[nozzle];
    PlumeVerdict verdict = PlumeVerdict(0.0, TIER_CULLED, 0);
    if (pose.scale != 0.0) {
        vec3 origin = pose_origin(pose), axis = pose_axes(pose)[2];
        vec2 hull = frame.effects.jets.at[nozzle].hull * abs(pose.scale);
        float span = frame.effects.jets.at[nozzle].span * abs(pose.scale), away = length(origin);
        // The picture's height, a metre from the eye.
        float screen = float(frame.view.size.y) / frame.view.focal;
        verdict.key = length(origin + axis * clamp(-dot(origin, axis), 0.0, span));
        if (is_shown(pose) && span >= frame.effects.least_screen_share * away * screen && sphere_in_view(origin, length(vec2(span, hull.y)))) {
            verdict.tier = away > frame.effects.cheap_distance ? TIER_FAR : away > frame.effects.detail_distance ? TIER_MID : TIER_NEAR;
        }
        float covered = span * (hull.x + hull.y) / max(verdict.key * verdict.key * screen * screen, 1e-12);
        float share = (frame.effects.flags & PLUME_SHARE_STEPS) != 0 ? min(1.0, sqrt(0.3 / covered)) : 1.0;
        verdict.steps = max(verdict.tier == TIER_NEAR ? uint(float(frame.effects.near_steps) * share) : 0, frame.effects.mid_steps);
        atomicAdd(COUNTS.tiers[verdict.tier], 1);
    }
    frame.effects.verdicts.at[nozzle] = verdict;
    if (nozzle % 32 == 0) frame.effects.marks.at[nozzle / 1024 * 33 + 1 + nozzle / 32 % 32] = 0;
    if (nozzle % 1024 == 0) frame.effects.marks.at[nozzle / 1024 * 33] = 0;
}

void main() {
    uint index = group_index() * GROUP_SIZE + gl_LocalInvocationIndex;
    if (index < frame.effects.nozzle_count) judge_plume(index);
    if (index >= frame.effects.fire_count) return;
    Pose pose = frame.effects.fires.at[index];
    vec3 origin = pose_origin(pose);
    // A flame reaches 0.7 m from its foot, and is left out once that is half a pixel.
    float radius = 0.7 * pose.scale;
    if (is_shown(pose) && sphere_in_view(origin, radius) && radius * frame.view.focal > 0.5 * origin.z) {
        frame.effects.drawn_fires.at[atomicAdd(COUNTS.fires[1], 1)] = index;
    }
}
