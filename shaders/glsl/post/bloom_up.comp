#version 460
// Mixes a level of bloom with the wider blur of the level after it.
#include "common/prelude.glsl"

struct Parameters {
    RadianceImage wider;
    Out_uvec2 texels;
    uvec2 size;
    float wider_share;
};

#include "common/pass.glsl"
#include "common/dispatch.glsl"
#include "post/bloom.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, pass.size))) return;
    uint texel = at.y * pass.size.x + at.x;
    vec3 wider = bloom_between(pass.wider, (vec2(at) + 0.5) / 2.0);
    pass.texels.at[texel] = pack_radiance(mix(unpack_radiance(pass.texels.at[texel]), wider, pass.wider_share), 0);
}
