#version 460
// Gives each of the most important lights a cube of the atlas: the one that it had, if it had one. One invocation.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_ShadowBid ranked;
    Out_ViewLight sources;
    // They last from frame to frame.
    Out_ShadowCube cubes;
    Out_uint shadowed;
};

#include "lights/cube.glsl"
#include "lights/frustum.glsl"

layout(local_size_x = 1) in;

// A light's shadows are fully dark once it is this many times as important as the best that has none. So they have
// faded out by the time that the two change places.
const float FULL_SHADOW_LEAD = 1.25;
// In radians, from a face's axis to its corners, and a little more.
const float FACE_REACH = 1.0;

// Whether a face has anything that is both lit and in view. What it sees in range lies within five corners.
bool is_needed(ViewLight light, uint face) {
    mat3 turn = view_rotation();
    vec3 axis = face_axis(face);
    float cone = light.cone_scale > 0.0 ? acos(clamp(-light.cone_offset / light.cone_scale, -1.0, 1.0)) : 4.0;
    if (acos(clamp(dot(turn * axis, light.axis), -1.0, 1.0)) > cone + FACE_REACH) return false;
    vec2 low = pass.view.principal / pass.view.focal;
    vec2 high = vec2(pass.view.size) / pass.view.focal - low;
    vec3 planes[] = {vec3(1.0, 0.0, low.x), vec3(-1.0, 0.0, high.x), vec3(0.0, 1.0, low.y), vec3(0.0, -1.0, high.y)};
    bool is_seen = true;
    [[unroll]] for (int i = 0; i < 4; i++) {
        vec3 normal = to_face(face, planes[i] * turn);
        float farthest = max(normal.z + abs(normal.x) + abs(normal.y), 0.0) + 0.05 * length(normal);
        is_seen = is_seen && dot(planes[i], light.position) + farthest * light.range >= 0.0;
    }
    return is_seen;
}

void assign(uint cube, ShadowBid bid) {
    ViewLight light = pass.sources.at[bid.source];
    uint faces = 0;
    for (uint face = 0; face < CUBE_FACES; face++) {
        faces |= uint(is_needed(light, face)) << face;
    }
    float lead = bid.importance / max(pass.ranked.at[SHADOWED_LIGHTS].importance, 1e-30);
    pass.sources.at[bid.source].shadow_strength *= smoothstep(1.0, FULL_SHADOW_LEAD, lead);
    pass.sources.at[bid.source].shadow_cube = cube | faces << 8;
    vec3 position = light.position * view_rotation();
    pass.cubes.at[cube] = ShadowCube(position, light.range, light.bulb_radius, bid.source, light.hash, faces);
}

// A bit for each cube that a source had in the last frame.
uint cubes_of(uint source) {
    uint cubes = 0;
    [[unroll]] for (uint cube = 0; cube < SHADOWED_LIGHTS; cube++) {
        cubes |= uint(pass.cubes.at[cube].source == source) << cube;
    }
    return cubes;
}

void main() {
    uint taken = 0;
    for (uint rank = 0; rank < SHADOWED_LIGHTS; rank++) {
        if (pass.ranked.at[rank].importance > 0.0) taken |= cubes_of(pass.ranked.at[rank].source);
    }
    for (uint rank = 0; rank < SHADOWED_LIGHTS && pass.ranked.at[rank].importance > 0.0; rank++) {
        uint own = cubes_of(pass.ranked.at[rank].source);
        uint cube = findLSB(own != 0 ? own : ~taken);
        assign(cube, pass.ranked.at[rank]);
        taken |= 1u << cube;
    }
    for (uint cube = 0; cube < SHADOWED_LIGHTS; cube++) {
        if ((taken >> cube & 1) == 0) pass.cubes.at[cube].faces = 0;
    }
    pass.shadowed.at[0] = bitCount(taken);
}
