// Reads textures, however the device binds them. A pass that includes this is given the texture table.

#ifdef BINDLESS
layout(set = 1, binding = 0) uniform sampler2D textures[];

vec2 texture_size(TextureUse use) {
    return vec2(textureSize(textures[nonuniformEXT(use.texture)], 0));
}

vec4 sample_level(TextureUse use, vec2 uv, float level) {
    return textureLod(textures[nonuniformEXT(use.texture)], uv, level);
}

vec4 sample_filtered(TextureUse use, vec2 uv, vec2 uv_per_x, vec2 uv_per_y) {
    return textureGrad(textures[nonuniformEXT(use.texture)], uv, uv_per_x, uv_per_y);
}
#else
layout(set = 1, binding = 0) uniform sampler2DArray layers;

vec2 texture_size(TextureUse use) {
    return vec2(TEXTURE_LAYER_SIZE);
}

// The one sampler repeats, so the other wrap modes keep half a texel away from the edge.
vec4 sample_level(TextureUse use, vec2 uv, float level) {
    uvec2 wrap = uvec2(use.options >> 1, use.options >> 3) & 3;
    float edge = min(0.5 * exp2(ceil(level)) / float(TEXTURE_LAYER_SIZE), 0.5);
    vec2 folded = mix(uv, 1.0 - abs(mod(uv, 2.0) - 1.0), equal(wrap, uvec2(WRAP_MIRROR)));
    uv = mix(clamp(folded, edge, 1.0 - edge), uv, equal(wrap, uvec2(WRAP_REPEAT)));
    return textureLod(layers, vec3(uv, use.texture), level);
}

vec4 sample_filtered(TextureUse use, vec2 uv, vec2 uv_per_x, vec2 uv_per_y) {
    float texels = max(length(uv_per_x), length(uv_per_y)) * float(TEXTURE_LAYER_SIZE);
    return sample_level(use, uv, log2(max(texels, 1.0)));
}
#endif
