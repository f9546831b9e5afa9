#version 460
// Puts each source that reaches the view into view space, and marks it in the zones that it may light. One invocation
// a source.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    EmitterRange range;
    In_Pose lamp_poses;
    In_LampRecord lamps;
    uint lamp_count;
    In_Pose fires;
    uint fire_count;
    In_Pose nozzles;
    In_Jet jets;
    uint source_count;
    // A light has faded out when its range spans this many pixels.
    float least_pixels;
    // If this is false, those that are out of view are written too.
    bool culls;
    // No light casts shadows from farther away. It is 0 if none does.
    float shadow_distance;
    Out_ViewLight sources;
    Zones zones;
    Atomic_uint zone_bits;
    Atomic_uint drawn;
    Append_ShadowBid bids;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "lights/emitters.glsl"
#include "lights/frustum.glsl"
#include "plumes/culling.glsl"

layout(local_size_x = GROUP_SIZE) in;

// A light's shadows fade out as its range shrinks from the second to the first of these shares of its distance.
const vec2 SHADOWED_SPAN = vec2(0.06, 0.1);

struct Source {
    Pose pose;
    LampRecord lamp;
    // It multiplies the intensity, and has no say in which lights cast shadows.
    float flicker;
};

Source read_source(uint index) {
    if (index < pass.lamp_count) return Source(pass.lamp_poses.at[index], pass.lamps.at[index], 1.0);
    index -= pass.lamp_count;
    if (index < pass.fire_count) {
        Pose pose = pass.fires.at[index];
        pose.position.y += FIRE_HEIGHT * pose.scale;
        return Source(pose, fire_lamp(pose.scale), flicker(index));
    }
    index -= pass.fire_count;
    Pose pose = pass.nozzles.at[index];
    Jet jet = pass.jets.at[index];
    pose.position += decode_rotation(pose.rotation)[2] * (0.6 * jet.core * pose.scale);
    return Source(pose, plume_lamp(jet, pose.scale), 1.0);
}

// From 1 to 0, as a light shrinks to a few pixels or nears the view distance.
float fade(Source source, vec3 position) {
    float pixels = source.lamp.range * pass.view.focal / max(length(position), 1e-6);
    float level_distance = length((position * view_rotation()).xz);
    float by_size = clamp(pixels / max(pass.least_pixels, 1e-6) - 1.0, 0.0, 1.0);
    return by_size * clamp(10.0 * (1.0 - level_distance / pass.range.view_distance), 0.0, 1.0);
}

uint hash_of(Source source) {
    uvec3 cell = uvec3(source.pose.cell);
    uvec3 place = floatBitsToUint(source.pose.position);
    uint hashed = hash_with(scramble(floatBitsToUint(source.lamp.range)), floatBitsToUint(source.lamp.bulb_radius));
    [[unroll]] for (int axis = 0; axis < 3; axis++) {
        hashed = hash_with(hash_with(hashed, cell[axis]), place[axis]);
    }
    return hashed;
}

void mark_zones(uint index, vec3 center, float radius) {
    vec2 first = vec2(0.0);
    vec2 last = vec2(pass.view.size - 1);
    if (center.z - radius > pass.view.near) {
        vec2 per_z = pass.view.focal / (center.z + vec2(-radius, radius));
        vec2 low = min((center.xy - radius) * per_z.x, (center.xy - radius) * per_z.y);
        vec2 high = max((center.xy + radius) * per_z.x, (center.xy + radius) * per_z.y);
        first = clamp(low + pass.view.principal - 1.0, first, last);
        last = clamp(high + pass.view.principal + 1.0, first, last);
    }
    uvec2 first_zone = uvec2(first) / LIGHT_ZONE_SIDE;
    uvec2 last_zone = uvec2(last) / LIGHT_ZONE_SIDE;
    uint word = index / 32;
    for (uint y = first_zone.y; y <= last_zone.y; y++) {
        for (uint x = first_zone.x; x <= last_zone.x; x++) {
            uint start = (y * pass.zones.across + x) * pass.zones.words_each;
            atomicOr(pass.zone_bits.at[start + word / 32], 1u << word % 32);
            atomicOr(pass.zone_bits.at[start + pass.zones.summary_words + word], 1u << index % 32);
        }
    }
}

void main() {
    uint index = item_index();
    if (index >= pass.source_count) return;
    Source source = read_source(index);
    LampRecord lamp = source.lamp;
    vec3 position = pose_origin(source.pose);
    float share = is_shown(source.pose) && lamp.intensity != vec3(0.0) ? fade(source, position) : 0.0;
    float overlap = within_frustum(position) + lamp.range;
    bool is_drawn = share > 0.0 && overlap > 0.0;
    if (!is_drawn && pass.culls) return;

    float away = max(length(position), 1e-6);
    float nearness = (pass.shadow_distance - away + lamp.range) / max(0.2 * pass.shadow_distance, 1e-9);
    ViewLight light;
    light.position = position;
    light.range = share > 0.0 ? lamp.range : 0.0;
    light.intensity = lamp.intensity * (share * source.flicker);
    light.cone_scale = lamp.cone_scale;
    light.axis = pose_axes(source.pose)[2];
    light.cone_offset = lamp.cone_offset;
    light.bulb_radius = lamp.bulb_radius;
    light.hash = hash_of(source);
    light.shadow_strength = smoothstep(SHADOWED_SPAN.x, SHADOWED_SPAN.y, lamp.range / away) * clamp(nearness, 0.0, 1.0);
    light.shadow_cube = 0;
    pass.sources.at[index] = light;
    if (!is_drawn) return;

    atomicAdd(pass.drawn.at[0], 1);
    mark_zones(index, position, lamp.range);
    // Every factor is continuous, so that no light's rank jumps as the camera moves or turns.
    float importance = sqrt(luminance(lamp.intensity)) / (away + 2.0) * min(overlap / lamp.range, 1.0);
    importance *= light.shadow_strength;
    if (pass.shadow_distance > 0.0 && lamp.bulb_radius > 0.0 && importance > 0.0) {
        APPEND(pass.bids, ShadowBid(index, importance));
    }
}
