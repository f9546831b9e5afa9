// From the clock to a moment of a clip, and to a place on a circuit. Needs `pass.scene`.
#include "residency/geometry.glsl"

// Where a playhead is at one time.
struct Moment {
    // The offset of its clip in the geometry buffer.
    uint clip;
    // How much of that has passed, from 0 to 1.
    float share;
    // Of the clip's own time, however often it has looped.
    int64_t ticks;
};

// Of the present loop, from 0 to 1. Whole loops overflow, so no precision is lost to them.
float share_of_loop(int64_t ticks, uint64_t rate) {
    return float(uint(uint64_t(ticks) * rate >> 40)) / 16777216.0;
}

// `stagger` is the instance's own number from 0 to 1.
Moment moment_of(uint rig, Playhead playhead, uint64_t now, float stagger) {
    In_RigHeader header = In_RigHeader(geometry_at(rig));
    if (playhead.clip == USUAL_CLIP) {
        int64_t lead = int64_t(stagger * header.at[0].stagger * TICKS_A_SECOND);
        playhead = Playhead(uint64_t(-lead), header.at[0].usual_clip, header.at[0].usual_speed);
    }
    Moment moment;
    moment.clip = rig + header.at[0].clips + min(playhead.clip & ~PLAYS_ONCE, header.at[0].clip_count) * CLIP_WORDS;
    moment.ticks = int64_t(now - playhead.start) * int(round(playhead.speed * 65536.0)) >> 16;
    In_ClipRecord clip = In_ClipRecord(geometry_at(moment.clip));
    moment.share = share_of_loop(moment.ticks, clip.at[0].rate);
    if ((playhead.clip & PLAYS_ONCE) != 0) {
        // Backwards, it starts at the end.
        float passed = float(moment.ticks) / max(clip.at[0].seconds * TICKS_A_SECOND, 1.0);
        moment.share = clamp(playhead.speed < 0.0 ? 1.0 + passed : passed, 0.0, 1.0);
    }
    return moment;
}

// A little late, so that rounding cannot put a time that is exactly on a key before it.
float seconds_of(Moment moment) {
    return (moment.share + 3e-7) * In_ClipRecord(geometry_at(moment.clip)).at[0].seconds + 2.0 / TICKS_A_SECOND;
}

// As a stance has it.
vec4 travel_of(RigHeader rig, Moment moment) {
    const float PI = 3.14159265;
    if (rig.circuit_radius == 0.0) return vec4(0.0, 0.0, 0.0, 1.0);
    // The second half is the first, turned about.
    float halves = 2.0 * share_of_loop(moment.ticks, rig.lap_rate);
    float along = fract(halves) * (rig.circuit_length + PI * rig.circuit_radius);
    float angle = max(along - rig.circuit_length, 0.0) / rig.circuit_radius;
    vec2 outwards = normalize(vec2(cos(angle), sin(angle)));
    vec2 place = outwards * rig.circuit_radius + vec2(0.0, min(along, rig.circuit_length) - rig.circuit_length / 2.0);
    return vec4(place, -outwards.y, outwards.x) * (halves < 1.0 ? 1.0 : -1.0);
}
