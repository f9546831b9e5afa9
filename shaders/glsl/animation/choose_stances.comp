#version 460
// Finds how each instance of a rigged model stands. One invocation a version of a slot.
//
// A pose has levels of detail too. An instance takes the nearest of its clip's baked poses wherever that is too near
// to the exact one for the difference to be seen, and only the others ask for a pose of their own.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    // Those that have such an instance.
    In_uint chunks;
    uint stance_count;
    uint versions;
    // For each of the first slots, the index of what it has been told to play.
    In_uint playing_of_slot;
    uint playing_slots;
    In_Playing playings;
    // In ticks.
    uint64_t now;
    uint64_t last_frame;
    // The error allowed at a distance of one metre.
    float error_per_metre;
    Out_Stance stances;
    Append_PoseCell cells;
    Append_PoseTask tasks;
};

#include "animation/cells.glsl"
#include "animation/playhead.glsl"
#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "common/noise.glsl"
#include "residency/instance.glsl"

layout(local_size_x = GROUP_SIZE) in;

// What an instance plays at one time.
struct Blend {
    Moment moment;
    Moment earlier;
    // That of `moment`.
    float share;
};

Playing playing_of(uint slot) {
    uint index = slot < pass.playing_slots ? pass.playing_of_slot.at[slot] : NOT_PLAYING;
    if (index != NOT_PLAYING) return pass.playings.at[index];
    Playhead usual = Playhead(0, USUAL_CLIP, 0.0);
    return Playing(usual, usual, 0, 0.0, 0);
}

Blend blend_at(uint rig, Playing playing, uint64_t now, float stagger) {
    Moment moment = moment_of(rig, playing.playhead, now, stagger);
    if (playing.fade_seconds == 0.0) return Blend(moment, moment, 1.0);
    float share = float(int64_t(now - playing.fade_start)) / (playing.fade_seconds * TICKS_A_SECOND);
    Moment earlier = moment_of(rig, playing.earlier, now, stagger);
    return share > 0.0 ? Blend(moment, earlier, min(share, 1.0)) : Blend(earlier, earlier, 1.0);
}

// The one that has the greater share.
Moment stronger(Blend blend) {
    if (blend.share < 0.5) return blend.earlier;
    return blend.moment;
}

ClipRecord clip_of(Moment moment) {
    return In_ClipRecord(geometry_at(moment.clip)).at[0];
}

uint nearest_step(Moment moment, uint steps) {
    return min(uint(moment.share * float(steps) + 0.5), steps);
}

uint baked_pose(uint rig, RigHeader header, Blend blend) {
    Moment moment = stronger(blend);
    ClipRecord clip = clip_of(moment);
    return rig + clip.poses + nearest_step(moment, clip.pose_steps) * 4 * node_cell(header, 0);
}

// Asks for an exact pose. If the lists are full, the `baked` one has to do.
uint exact_pose(uint rig, RigHeader header, Blend blend, uint baked) {
    uint first = reserve_many(pass.cells.head, cell_count(header));
    if (!has_room_at(pass.cells.head, first) || !has_room_at(pass.cells.head, first + cell_count(header) - 1)) {
        return baked;
    }
    uint entry = reserve(pass.tasks.head);
    if (entry == NO_ENTRY) return baked;
    float seconds = seconds_of(blend.moment);
    pass.tasks.entries.at[entry] =
        PoseTask(rig, first, blend.moment.clip, seconds, blend.earlier.clip, seconds_of(blend.earlier), blend.share, 0);
    return EXACT_POSE | first;
}

uint hash_of_moment(uint hashed, uint rig, Moment moment) {
    return hash_with(hash_with(hashed, moment.clip - rig), floatBitsToUint(moment.share));
}

// The error in the model's units that is too small to see anywhere in a baked pose.
float unseen_error(uint slot, uint pose, vec4 travel) {
    PoseHead head = In_PoseHead(geometry_at(pose)).at[0];
    vec3 scale = pass.scene.scales.at[slot];
    float largest_scale = max(abs(scale.x), max(abs(scale.y), abs(scale.z)));
    vec3 center = instance_origin(slot) + instance_rotation(slot) * (scale * vec3(travel.x, head.center.y, travel.y));
    float radius = (length(head.half_size) + length(head.center.xz)) * largest_scale;
    return max(length(center) - radius, 0.0) * pass.error_per_metre / largest_scale;
}

Stance find_stance(uint slot, uint word, uint rig) {
    RigHeader header = In_RigHeader(geometry_at(rig)).at[0];
    Playing playing = playing_of(slot);
    float stagger = instance_random(word, 2).x;
    Blend blend = blend_at(rig, playing, pass.now, stagger);
    Moment moment = stronger(blend);
    ClipRecord clip = clip_of(moment);
    float fade_error = blend.share < 1.0 ? header.fade_error : 0.0;

    Stance stance;
    stance.rig = rig;
    stance.pose = baked_pose(rig, header, blend);
    stance.travel = travel_of(header, blend.moment);
    stance.hash = stance.pose - rig;
    stance.leaf = rig + clip.leaves + nearest_step(moment, clip.leaf_steps) * LEAF_WORDS;
    stance.leaf_error = clip.leaf_error > 0.0 ? clip.leaf_error + fade_error : 0.0;
    stance.unused = uvec2(0);
    // The pose gets half of the error that is allowed, since the mesh has its own.
    bool is_exact = clip.pose_error + fade_error > 0.5 * unseen_error(slot, stance.pose, stance.travel);
    if (is_exact) {
        stance.pose = exact_pose(rig, header, blend, stance.pose);
        stance.hash =
            hash_of_moment(hash_of_moment(floatBitsToUint(blend.share), rig, blend.moment), rig, blend.earlier);
    }
    stance.hash = hash_with(stance.hash, stance.leaf - rig);

    stance.last_pose = stance.pose;
    stance.last_travel = stance.travel;
    if (pass.last_frame == pass.now) return stance;
    Blend last = blend_at(rig, playing, pass.last_frame, stagger);
    stance.last_travel = travel_of(header, last.moment);
    if (last.share == 1.0 && blend.share == 1.0 && last.moment.clip == moment.clip
        && last.moment.share == moment.share) {
        return stance;
    }
    stance.last_pose = baked_pose(rig, header, last);
    if (is_exact) stance.last_pose = exact_pose(rig, header, last, stance.last_pose);
    return stance;
}

void main() {
    uint index = item_index();
    if (index >= pass.stance_count) return;
    uint place = index >> pass.versions - 1;
    uint slot = pass.chunks.at[place / CHUNK_SLOTS] * CHUNK_SLOTS + place % CHUNK_SLOTS;
    uint word = pass.scene.models.at[slot];
    uint rig = 0;
    if ((word & NOT_DRAWN) == 0) {
        ModelRecord record = pass.scene.model_records.at[model_index(word)];
        rig = index == place * pass.versions ? record.regular.rig : record.low_detail.rig;
    }
    const vec4 HOME = vec4(0.0, 0.0, 0.0, 1.0);
    Stance stance = Stance(0, 0, 0, 0, HOME, HOME, 0, 0.0, uvec2(0));
    if (rig != 0) stance = find_stance(slot, word, rig);
    pass.stances.at[index] = stance;
}
