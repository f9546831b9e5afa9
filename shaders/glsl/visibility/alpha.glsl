// A fragment's alpha, for every rasteriser. Needs `pass.scene`.
#include "common/noise.glsl"
#include "residency/geometry.glsl"
#include "residency/textures.glsl"

// While no mip is there, a cutout keeps its coverage by being solid at random.
float stand_in_alpha(In_TextureRecord record, vec2 texel) {
    float mean = texture_mean(record).a;
    return (record.at[0].state & CUTOUT_TEXTURE) != 0 ? float(hash(floor(texel)) < mean) : mean;
}

// `inputs` are from `alpha_inputs`, and `uv_area` is a pixel's.
float fragment_alpha(In_MaterialRecord material, vec3 inputs, float uv_area) {
    TextureUse use = material.at[0].textures[BASE_COLOR_TEXTURE];
    if (use.texture == NO_TEXTURE) return inputs.z;
    // The mips' alpha is dithered to keep the coverage, so one texel is read, unfiltered. It is at most half a pixel
    // wide, and no mip under 16 texels is used, so that the dither has room to be right.
    In_TextureRecord record = texture_record(use);
    vec2 size = texture_size(record);
    float half_pixel_level = 0.5 * log2(max(uv_area * size.x * size.y, 1.0)) - 1.0;
    float level = floor(min(half_pixel_level, log2(min(size.x, size.y)) - 4.0));
    level = pass.scene.finest_mip || (use.options & UNMIPPED) != 0 ? 0.0 : max(level, 0.0);
    if (pass.scene.wants.enabled) want_mip(record, level);
    uint place = record.at[0].place;
    if (place == NO_TEXTURE) return inputs.z * stand_in_alpha(record, inputs.xy * size * exp2(-level));
    level = max(level, float(record.at[0].state & NO_MIP));
    size = max(floor(size * exp2(-level)), 1.0);
    bool is_filtered = level == 0.0 || (material.at[0].flags & BLENDED) != 0;
    vec2 uv = is_filtered ? inputs.xy : (floor(inputs.xy * size) + 0.5) / size;
    return inputs.z * sample_level(use, record, place, uv, level).a;
}
