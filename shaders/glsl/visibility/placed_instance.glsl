// Puts an instance into view space, and finds how the wind moves it. Needs `pass.view` and `pass.scene`.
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
};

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
