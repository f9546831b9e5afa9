#version 460
// Empties the *dirty* faces: those that are needed, and hold something else than they should. One workgroup a face.
#include "common/prelude.glsl"

struct Parameters {
    LampCasting casting;
    In_uint signatures;
    // It changes with whatever changes every face.
    uint epoch;
    // The signature of what each face holds, or 0.
    Out_uint held;
    // For each cube, a bit for each face.
    Atomic_uint dirty;
    Out_uint texels;
};

#include "common/noise.glsl"
#include "common/pass.glsl"
#include "common/profile.glsl"
#include "lights/cube.glsl"

layout(local_size_x_id = TEAM_SIZE_ID) in;

void main() {
    uint face = gl_WorkGroupID.x;
    uint index = gl_WorkGroupID.y;
    uint place = index * CUBE_FACES + face;
    ShadowCube cube = pass.casting.cubes.at[index];
    uint signature = max(hash_with(hash_with(scramble(pass.epoch), cube.hash), pass.signatures.at[place]), 1);
    bool is_dirty = (cube.faces >> face & 1) != 0 && pass.held.at[place] != signature;
    memoryBarrierBuffer();
    barrier();
    if (!is_dirty) return;
    if (LANE_INDEX == 0) {
        pass.held.at[place] = signature;
        atomicOr(pass.dirty.at[index], 1u << face);
    }
    uint side = pass.casting.side;
    for (uint texel = LANE_INDEX; texel < side * side; texel += gl_WorkGroupSize.x) {
        pass.texels.at[first_texel(side, index, face) + texel] = 0;
    }
}
