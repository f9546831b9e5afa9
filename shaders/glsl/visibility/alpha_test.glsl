// The alpha test, for both rasterisers. Needs `pass.scene` and `pass.layers`.
#include "residency/geometry.glsl"
#include "residency/textures.glsl"
#include "transparency/add_layer.glsl"

// A blended fragment is clear below the first alpha, and opaque from the second on.
const float CLEAR_ALPHA = 0.004;
const float OPAQUE_ALPHA = 0.996;

// Whether a fragment hides what is behind it. One that is blended is kept as a layer instead. `inputs` are from
// `alpha_inputs`, and `uv_area` is a pixel's.
bool is_solid(uint material_offset, vec3 inputs, float uv_area, uint pixel, float depth, uint payload) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(material_offset));
    TextureUse use = material.at[0].textures[BASE_COLOR_TEXTURE];
    float alpha = inputs.z;
    bool blended = (material.at[0].flags & BLENDED) != 0;
    if (use.texture != NO_TEXTURE) {
        // The mips' alpha is dithered to keep the coverage, so one texel is read, unfiltered. It is at most half a
        // pixel wide, and no mip under 16 texels is used, so that the dither has room to be right.
        vec2 size = texture_size(use);
        float half_pixel_level = 0.5 * log2(max(uv_area * size.x * size.y, 1.0)) - 1.0;
        float level = floor(min(half_pixel_level, log2(min(size.x, size.y)) - 4.0));
        level = pass.scene.finest_mip ? 0.0 : max(level, 0.0);
        size = floor(size * exp2(-level));
        vec2 uv = level > 0.0 && !blended ? (floor(inputs.xy * size) + 0.5) / size : inputs.xy;
        alpha *= sample_level(use, uv, level).a;
    }
    if (!blended || !pass.layers.enabled) return alpha >= material.at[0].alpha_cutoff;
    if (alpha > CLEAR_ALPHA && alpha < OPAQUE_ALPHA) add_layer(pixel, depth, payload, alpha);
    return alpha >= OPAQUE_ALPHA;
}
