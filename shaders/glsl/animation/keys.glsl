// Samples a clip's keys, as glTF defines and as `assets/src/animation/clip.rs` does. Needs `pass.scene`.
#include "residency/geometry.glsl"

// Along the shorter arc. The result may have any length.
vec4 along_arc(vec4 from, vec4 to, float share) {
    float cosine = dot(from, to);
    to = cosine < 0.0 ? -to : to;
    // A line is as good as so short an arc, and a device's sines are not.
    if (abs(cosine) > 0.999) return mix(from, to, share);
    float angle = acos(abs(cosine));
    return from * sin((1.0 - share) * angle) + to * sin(share * angle);
}

vec4 unit_rotation(vec4 rotation) {
    float squared = dot(rotation, rotation);
    return squared > 1e-30 ? rotation * inversesqrt(squared) : vec4(0.0, 0.0, 0.0, 1.0);
}

// The last key that is not after `seconds`, or else the first.
uint key_at(In_float times, uint keys, float seconds) {
    uint low = 0;
    uint high = keys;
    while (high - low > 1) {
        uint middle = (low + high) / 2;
        bool is_past = times.at[middle] <= seconds;
        low = is_past ? middle : low;
        high = is_past ? high : middle;
    }
    return low;
}

// `rig` and `clip` are offsets in the geometry buffer.
vec4 sample_keys(uint rig, uint clip, uint property, float seconds, bool is_rotation) {
    Track track = In_Track(geometry_at(rig + In_ClipRecord(geometry_at(clip)).at[0].tracks)).at[property];
    In_float times = In_float(geometry_at(rig + track.times));
    In_PoseCell values = In_PoseCell(geometry_at(rig + track.values));
    uint key = key_at(times, track.keys, seconds);
    uint each = track.interpolation == CUBIC_KEYS ? 3 : 1;
    uint index = key * each + each / 2;
    vec4 from = values.at[index].values;
    if (track.interpolation == STEP_KEYS || key + 1 == track.keys || seconds <= times.at[key]) return from;

    vec4 to = values.at[index + each].values;
    float interval = times.at[key + 1] - times.at[key];
    float share = (seconds - times.at[key]) / interval;
    if (track.interpolation == LINEAR_KEYS) return is_rotation ? along_arc(from, to, share) : mix(from, to, share);
    float rest = 1.0 - share;
    vec4 bulge = (values.at[index + 1].values * rest - values.at[index + 2].values * share) * interval * share * rest;
    return mix(from, to, share * share * (3.0 - 2.0 * share)) + bulge;
}

// A property in a task's blend of clips. A rotation is a unit quaternion.
vec4 blended_property(PoseTask task, uint property, bool is_rotation) {
    vec4 value = sample_keys(task.rig, task.clip, property, task.seconds, is_rotation);
    if (task.share < 1.0) {
        vec4 earlier = sample_keys(task.rig, task.earlier_clip, property, task.earlier_seconds, is_rotation);
        value = is_rotation ? along_arc(unit_rotation(earlier), unit_rotation(value), task.share)
                            : mix(earlier, value, task.share);
    }
    return is_rotation ? unit_rotation(value) : value;
}
