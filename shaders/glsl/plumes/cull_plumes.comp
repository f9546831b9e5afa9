#version 460
// Finds each plume's tier, its steps and the key that it is sorted by. One invocation a nozzle.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    EmitterRange range;
    In_Pose nozzles;
    In_Jet jets;
    Out_PlumeVerdict verdicts;
    Atomic_TierCounts counts;
    uint nozzle_count;
    // These are the `PlumeSettings` of the same names.
    uint near_steps;
    uint mid_steps;
    float detail_distance;
    float cheap_distance;
    float least_screen_share;
    bool share_steps;
};

#include "common/dispatch.glsl"
#include "plumes/culling.glsl"

layout(local_size_x = GROUP_SIZE) in;

uint tier_at(float distance) {
    return distance > pass.cheap_distance ? TIER_FAR : distance > pass.detail_distance ? TIER_MID : TIER_NEAR;
}

PlumeVerdict judge_plume(uint nozzle, Pose pose) {
    vec3 origin = pose_origin(pose);
    vec3 axis = pose_axes(pose)[2];
    vec2 hull = pass.jets.at[nozzle].hull * abs(pose.scale);
    float span = pass.jets.at[nozzle].span * abs(pose.scale);
    float away = length(origin);
    // The picture's height, a metre from the eye.
    float screen = float(pass.view.size.y) / pass.view.focal;

    float key = length(origin + axis * clamp(-dot(origin, axis), 0.0, span));
    bool is_long_enough = span >= pass.least_screen_share * away * screen;
    bool is_drawn = is_shown(pose) && is_long_enough && sphere_in_view(origin, length(vec2(span, hull.y)));
    uint tier = is_drawn ? tier_at(away) : TIER_CULLED;
    float covered = span * (hull.x + hull.y) / max(key * key * screen * screen, 1e-12);
    float share = pass.share_steps ? min(1.0, sqrt(0.3 / covered)) : 1.0;
    uint steps = max(tier == TIER_NEAR ? uint(float(pass.near_steps) * share) : 0, pass.mid_steps);
    return PlumeVerdict(key, tier, steps);
}

void main() {
    uint nozzle = item_index();
    if (nozzle >= pass.nozzle_count) return;
    Pose pose = pass.nozzles.at[nozzle];
    PlumeVerdict verdict = PlumeVerdict(0.0, TIER_CULLED, 0);
    if (pose.scale != 0.0) {
        verdict = judge_plume(nozzle, pose);
        atomicAdd(pass.counts.at[0].plumes[verdict.tier], 1);
    }
    pass.verdicts.at[nozzle] = verdict;
}
