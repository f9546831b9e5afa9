// Filters textures from a buffer, on a device that has no bindless ones. Needs `pass.scene`.
//
// At a texture's place are the offsets of its mips, from the finest that is there. A texel is four bytes.
#include "common/pass.glsl"

// A polynomial stands in for the power, and is within a fifth of a step of a byte.
vec3 from_srgb(vec3 color) {
    vec3 curved = (((0.511604 - color * 0.109655) * color + 0.569836) * color + 0.026455) * color + 0.001144;
    return mix(curved, color / 12.92, lessThan(color, vec3(0.04045)));
}

vec4 buffered_texel(uint offset, bool is_srgb) {
    vec4 texel = unpackUnorm4x8(pass.scene.texels.at[offset]);
    return vec4(is_srgb ? from_srgb(texel.rgb) : texel.rgb, texel.a);
}

// `uv` is from 0 to 1.
vec4 buffered_mip(uint offset, ivec2 size, vec2 uv, bvec2 repeats, bool is_srgb, bool is_nearest) {
    vec2 at = uv * vec2(size) - 0.5;
    vec2 corner = floor(at);
    vec2 blend = is_nearest ? step(0.5, at - corner) : at - corner;
    ivec2 low = clamp(ivec2(corner), ivec2(-1), size - 1);
    ivec2 high = mix(low + 1, mix(size - 1, ivec2(0), repeats), equal(low + 1, size));
    low = mix(low, mix(ivec2(0), size - 1, repeats), lessThan(low, ivec2(0)));
    uint upper = offset + low.y * size.x;
    uint lower = offset + high.y * size.x;
    vec4 above = mix(buffered_texel(upper + low.x, is_srgb), buffered_texel(upper + high.x, is_srgb), blend.x);
    vec4 below = mix(buffered_texel(lower + low.x, is_srgb), buffered_texel(lower + high.x, is_srgb), blend.x);
    return mix(above, below, blend.y);
}

// `size` is that of mip 0.
vec4 buffered_level(TextureUse use, uint place, uint state, ivec2 size, vec2 uv, float level) {
    uvec2 wrap = uvec2(use.options >> 1, use.options >> 3) & 3;
    bvec2 repeats = equal(wrap, uvec2(WRAP_REPEAT));
    uv = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(wrap, uvec2(WRAP_MIRROR)));
    uv = mix(clamp(uv, 0.0, 1.0), fract(uv), repeats);
    int finest = int(state & NO_MIP);
    int coarsest = findMSB(max(size.x, size.y));
    level = level > float(finest) ? min(level, float(coarsest)) : float(finest);
    bool is_nearest = (state & NEAREST_TEXTURE) != 0 && level == float(finest);
    vec4 sum = vec4(0.0);
    [[dont_unroll]] for (int mip = int(level); float(mip) < level + 1.0 && mip <= coarsest; mip++) {
        uint offset = place + pass.scene.texels.at[place + mip - finest];
        vec4 value = buffered_mip(offset, max(size >> mip, 1), uv, repeats, (state & SRGB_TEXTURE) != 0, is_nearest);
        sum += value * (1.0 - abs(float(mip) - level));
    }
    return sum;
}
