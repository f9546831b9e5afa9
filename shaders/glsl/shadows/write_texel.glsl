// Writes the shadow maps. Needs `pass.grid` and `pass.texels`.
//
// A caster may be drawn into pages that are not dirty. It gives those exactly the depths that they have from it.
#include "common/profile.glsl"
#include "shadows/pages.glsl"

// False only if something nearer the sun than `depth` has reached the texel. See `may_win`.
bool may_shade(uint texel, float depth) {
    if (!(depth > 0.0)) return false;
#ifndef ALPHA_TEST
    if (!HAS_SLOW_ATOMICS) return true;
#endif
    return floatBitsToUint(depth) > pass.texels.at[texel];
}

void write_texel(uint texel, float depth) {
    atomicMax(pass.texels.at[texel], floatBitsToUint(depth));
}
