// Puts an instance into view space, and finds how the wind moves it. Needs `pass.view`, `pass.scene`, `pass.culling`
// and `pass.low_detail`.
#include "residency/geometry.glsl"
#include "residency/instance.glsl"
#include "residency/low_detail.glsl"
#include "residency/wind.glsl"
#include "visibility/culling.glsl"

struct PlacedInstance {
    uint slot;
    // Its word in `pass.scene.models`.
    uint word;
    // The offset of its model in the geometry buffer.
    uint model;
    ModelHeader header;
    // From the eye, along the world's axes.
    vec3 origin;
    vec3 scale;
    float largest_scale;
    // 1, or -1 if it is mirrored, or 0 if it is flat.
    float handedness;
    // From the model to view space, without the scale.
    mat3 turn;
    Motion motion;
    // It holds the model in any wind.
    Box box;
};

// `metres` is how far the top moves in the world, where every plant bends the same way however it is turned.
Motion find_motion(ModelHeader header, mat3 rotation, vec3 scale, vec3 origin, float metres) {
    vec3 downwind = pass.scene.gusts.direction * rotation;
    float per_y = 0.5 / max(header.half_size.y, 1e-20);
    Motion motion;
    motion.reach = metres > 0.0 ? downwind * metres / scale : vec3(0.0);
    motion.phase = dot(origin, pass.scene.gusts.direction) * pass.scene.gusts.turns_per_metre;
    motion.phase_slope = downwind * scale * pass.scene.gusts.turns_per_metre;
    motion.height = 0.5 - header.center.y * per_y;
    motion.height_slope = vec3(0.0, per_y, 0.0);
    motion.unused = 0.0;
    return motion;
}

// `record` has the offset and the sway of the version that is drawn. False if it is beyond the view distance.
bool place_instance(uint slot, uint word, ModelRecord record, vec3 origin, out PlacedInstance instance) {
    ModelHeader header = model_header(record.offset);
    vec3 scale = pass.scene.scales.at[slot];
    mat3 rotation = instance_rotation(slot);
    mat3 world_from_model = scale_columns(rotation, scale);
    vec3 center = origin + world_from_model * header.center;

    float largest = max(abs(scale.x), max(abs(scale.y), abs(scale.z)));
    float handedness = sign(scale.x) * sign(scale.y) * sign(scale.z);
    Motion motion = Motion(vec3(0.0), 0.0, vec3(0.0), 0.0, vec3(0.0), 0.0);
    if (pass.scene.gusts.blow) {
        motion = find_motion(header, rotation, scale, origin, record.sway * largest * abs(handedness));
    }
    mat3 turn = view_rotation() * rotation;
    mat3 axes = scale_columns(scale_columns(turn, scale), header.half_size + abs(motion.reach));
    Box box = Box(view_rotation() * center, axes);
    instance = PlacedInstance(slot, word, record.offset, header, origin, scale, largest, handedness, turn, motion, box);
    vec3 half_size = reach(scale_columns(world_from_model, header.half_size));
    return record.unlimited != 0 || !beyond_view_distance(center, half_size);
}
