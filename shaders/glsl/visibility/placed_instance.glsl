// Puts an instance into view space, and finds how the wind moves it. Needs `pass.view` and `pass.scene`.
#include "animation/stance.glsl"
#include "residency/geometry.glsl"
#include "residency/instance.glsl"
#include "residency/wind.glsl"
#include "visibility/box.glsl"

struct PlacedInstance {
    uint slot;
    // Its word in `pass.scene.models`.
    uint word;
    // The offset of its model in the geometry buffer.
    uint model;
    // If it has a stance, its bounds and its impostor's error are those of its pose.
    ModelHeader header;
    // From the view's origin, along the world's axes.
    vec3 origin;
    mat3 rotation;
    vec3 scale;
    float largest_scale;
    // 1, or -1 if it is mirrored, or 0 if it is flat.
    float handedness;
    // How many metres the wind moves its top at most.
    float sway;
    // The index of its stance, or NO_ENTRY.
    uint stance;
};

bool has_stance(PlacedInstance instance) {
    return IS_ANIMATED && instance.stance != NO_ENTRY;
}

// Moves it along its circuit, and gives it the bounds of its pose.
void take_stance(inout PlacedInstance instance, uint rig) {
    instance.stance = stance_index(instance.slot, rig);
    Stance stance = pass.scene.stances.entries.at[instance.stance];
    instance.origin += instance.rotation * (instance.scale * place_on_circuit(stance.travel));
    instance.rotation *= scaled_heading(stance.travel, instance.scale);
    // What turns would leave its chunk's box if it were wider one way than the other.
    bool has_circuit = stance.travel.xy != vec2(0.0);
    vec2 even = sign(instance.scale.xz) * min(abs(instance.scale.x), abs(instance.scale.z));
    instance.scale.xz = has_circuit ? even : instance.scale.xz;
    PoseHead head = pose_head(stance.pose);
    instance.header.center = head.center;
    instance.header.half_size = head.half_size;
    instance.header.lod_radius = length(head.half_size) * 1.001;
    instance.header.impostor_error = stance.leaf_error;
}

ModelRecord record_of(uint slot_word) {
    return pass.scene.model_records.at[model_index(slot_word)];
}

// `piece_word` says which.
ModelVersion version_of(ModelRecord record, uint piece_word) {
    if ((piece_word & LOW_DETAIL_PIECE) != 0) return record.low_detail;
    return record.regular;
}

PlacedInstance place_instance(uint slot, uint word, ModelVersion version, vec3 origin) {
    PlacedInstance instance;
    instance.slot = slot;
    instance.word = word;
    instance.model = version.offset;
    instance.header = model_header(version.offset);
    instance.origin = origin;
    instance.rotation = instance_rotation(slot);
    vec3 scale = pass.scene.scales.at[slot];
    instance.scale = scale;
    instance.largest_scale = max(abs(scale.x), max(abs(scale.y), abs(scale.z)));
    instance.handedness = sign(scale.x) * sign(scale.y) * sign(scale.z);
    instance.sway = pass.scene.gusts.blow ? version.sway * instance.largest_scale * abs(instance.handedness) : 0.0;
    instance.stance = NO_ENTRY;
    if (IS_ANIMATED && version.rig != 0) take_stance(instance, version.rig);
    return instance;
}

// The instance that a piece is of.
PlacedInstance place_piece(uint slot, uint piece_word) {
    uint word = pass.scene.models.at[slot];
    ModelVersion version = version_of(record_of(word), piece_word);
    if ((piece_word & AT_REST) != 0) version.sway = 0.0;
    return place_instance(slot, word, version, instance_origin(slot));
}

// From the model to view space.
mat3 view_axes(PlacedInstance instance) {
    return scale_columns(view_rotation() * instance.rotation, instance.scale);
}

// Of its bounds, from the view's origin and along the world's axes.
vec3 world_center(PlacedInstance instance) {
    return instance.origin + instance.rotation * (instance.scale * instance.header.center);
}

// Along the world's axes, at rest.
vec3 world_half_size(PlacedInstance instance) {
    return reach(scale_columns(instance.rotation, instance.scale * instance.header.half_size));
}

// Every plant bends the same way in the world, however it is turned.
Motion find_motion(PlacedInstance instance) {
    vec3 downwind = pass.scene.gusts.direction * instance.rotation;
    float per_y = 0.5 / max(instance.header.half_size.y, 1e-20);
    Motion motion;
    motion.reach = instance.sway > 0.0 ? downwind * instance.sway / instance.scale : vec3(0.0);
    motion.phase = dot(instance.origin, pass.scene.gusts.direction) * pass.scene.gusts.turns_per_metre;
    motion.phase_slope = downwind * instance.scale * pass.scene.gusts.turns_per_metre;
    motion.height = 0.5 - instance.header.center.y * per_y;
    motion.height_slope = vec3(0.0, per_y, 0.0);
    motion.unused = 0.0;
    return motion;
}

// It holds the model in any wind.
Box bounding_box(PlacedInstance instance) {
    vec3 half_size = instance.header.half_size + abs(find_motion(instance).reach);
    return Box(view_rotation() * world_center(instance), scale_columns(view_axes(instance), half_size));
}
