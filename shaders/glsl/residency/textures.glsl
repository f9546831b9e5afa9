// Reads textures, however the device holds them, and asks for the mips that it reads. Needs `pass.scene`. A pass that
// includes this is given the texture table.
#include "common/pass.glsl"

#ifdef BINDLESS
layout(set = 1, binding = 0) uniform sampler2D textures[];
#else
#include "residency/texel_buffer.glsl"
#endif

// Its fields are read only where they are needed.
In_TextureRecord texture_record(TextureUse use) {
    return In_TextureRecord(uint64_t(pass.scene.texture_records) + uint64_t(use.texture) * TEXTURE_RECORD_BYTES);
}

// Of mip 0, whether that is there or not.
vec2 texture_size(In_TextureRecord record) {
    uint size = record.at[0].size;
    return vec2(size & 0xffff, size >> 16);
}

// What stands in for a texture while none of its mips is there.
vec4 texture_mean(In_TextureRecord record) {
    vec4 stored = unpackUnorm4x8(record.at[0].mean);
    return vec4(stored.rgb * stored.rgb, stored.a);
}

void want_mip(In_TextureRecord record, float level) {
    uint image = record.at[0].image;
    uint want = NO_MIP - (level > 0.0 ? uint(min(level, float(NO_MIP - 1))) : 0);
    if (pass.scene.wants.images.at[image] >= want) return;
    uint met = NO_MIP - (record.at[0].state & NO_MIP);
    if (atomicMax(pass.scene.wants.images.at[image], want) <= met && want > met) {
        atomicAdd(pass.scene.wants.missing.at[0], 1);
    }
}

// The texture is at `place`, and has mip `level`.
vec4 sample_level(TextureUse use, In_TextureRecord record, uint place, vec2 uv, float level) {
    uint state = record.at[0].state;
#ifdef BINDLESS
    return textureLod(textures[nonuniformEXT(place)], uv, level - float(state & NO_MIP));
#else
    return buffered_level(use, place, state, ivec2(texture_size(record)), uv, level);
#endif
}

// No device's filter reads a finer mip than this. `per_x` and `per_y` are in texels.
float finest_level(vec2 per_x, vec2 per_y) {
    const float MARGIN = 1.0 / 16.0;
    vec2 spans = vec2(max(abs(per_x.x), abs(per_x.y)), max(abs(per_y.x), abs(per_y.y)));
    float longest = max(spans.x, spans.y);
    float width = min(abs(cross2(per_x, per_y)) / max(length(per_x) + length(per_y), 1e-20), longest);
    return log2(max(max(width, longest / pass.scene.wants.anisotropy), 1.0)) - MARGIN;
}

vec4 sample_filtered(TextureUse use, vec2 uv, vec2 uv_per_x, vec2 uv_per_y) {
    In_TextureRecord record = texture_record(use);
    if (pass.scene.wants.enabled) {
        vec2 size = texture_size(record);
        want_mip(record, finest_level(uv_per_x * size, uv_per_y * size));
    }
    uint place = record.at[0].place;
    if (place == NO_TEXTURE) return texture_mean(record);
#ifdef BINDLESS
    return textureGrad(textures[nonuniformEXT(place)], uv, uv_per_x, uv_per_y);
#else
    vec2 size = texture_size(record);
    float texels = max(length(uv_per_x * size), length(uv_per_y * size));
    return sample_level(use, record, place, uv, log2(max(texels, 1.0)));
#endif
}
