// Finds an instance's stance and its pose. Needs `pass.scene`.
#include "common/lists.glsl"
#include "residency/geometry.glsl"

// Whether any model has a rig. Without one, nothing of this feature is left in the shader.
layout(constant_id = 7) const bool IS_ANIMATED = true;

// That of the regular version, or NO_ENTRY if no instance of the slot's chunk has a rig.
uint first_stance(uint slot) {
    uint place = pass.scene.stances.chunk_places.at[slot / CHUNK_SLOTS];
    return place == NO_ENTRY ? NO_ENTRY : (place * CHUNK_SLOTS + slot % CHUNK_SLOTS) * pass.scene.stances.versions;
}

// Of an instance's version that has this rig.
uint stance_index(uint slot, uint rig) {
    uint first = first_stance(slot);
    return pass.scene.stances.entries.at[first].rig == rig ? first : first + 1;
}

bool is_posed(Draw draw) {
    return IS_ANIMATED && (draw.word & POSED) != 0;
}

// Of a draw that is posed.
Stance stance_of(Draw draw) {
    return pass.scene.stances.entries.at[first_stance(draw.slot) + uint((draw.word & LOW_DETAIL_PIECE) != 0)];
}

// `pose` is as a stance has it.
uint64_t pose_address(uint pose) {
    if ((pose & EXACT_POSE) == 0) return geometry_at(pose);
    return uint64_t(pass.scene.stances.cells) + uint64_t(pose & ~EXACT_POSE) * 16;
}

PoseHead pose_head(uint pose) {
    return In_PoseHead(pose_address(pose)).at[0];
}

// From a model that faces +Z to one with the heading of a stance's `travel`.
mat3 heading_of(vec4 travel) {
    return mat3(vec3(travel.w, 0.0, -travel.z), vec3(0.0, 1.0, 0.0), vec3(travel.z, 0.0, travel.w));
}

// The same, for a turn that comes after an instance's `scale`, which may mirror it.
mat3 scaled_heading(vec4 travel, vec3 scale) {
    return heading_of(vec4(travel.xy, scale.x * scale.z < 0.0 ? -travel.z : travel.z, travel.w));
}

vec3 place_on_circuit(vec4 travel) {
    return vec3(travel.x, 0.0, travel.y);
}

// Turns a box around some of a draw's vertices as they were cooked into one that holds them in its pose.
void follow_pose(Draw draw, inout vec3 center, inout vec3 half_size) {
    if (!is_posed(draw)) return;
    PoseHead head = pose_head(stance_of(draw).pose);
    vec3 low = max(center - half_size - head.reach, head.center - head.half_size);
    vec3 high = min(center + half_size + head.reach, head.center + head.half_size);
    center = (low + high) / 2.0;
    half_size = abs(high - low) / 2.0;
}
