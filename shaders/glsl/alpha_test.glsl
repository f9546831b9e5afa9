// The alpha test, for both rasterisers.

// What the test needs of a vertex: the base colour texture's coordinates, and the alpha that multiplies the texture's.
vec3 alpha_inputs(VisibleCluster cluster, uint vertex) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(cluster.material));
    uint flags = material.at[0].flags;
    TextureUse use = material.at[0].textures[BASE_COLOR_TEXTURE];
    vec3 inputs = vec3(0.0, 0.0, material.at[0].base_color.a);
    if (use.texture != NO_TEXTURE) inputs.xy = texture_uv(use, vertex_uv(cluster, flags, vertex, use.options & 1));
    if ((flags & HAS_COLOR) != 0) inputs.z *= vertex_color(cluster, flags, vertex).a;
    return inputs;
}

#ifdef RASTERISER
void add_layer(uint pixel, float depth, uint payload, float alpha) {
    uint entry = atomicAdd(COUNTER(LIST_LAYERS, 0).count, 1);
    if (entry >= frame.lists[LIST_LAYERS].capacity) return;
    Out_Layer(frame.lists[LIST_LAYERS].address).at[entry] = Layer(depth, payload, alpha, atomicExchange(frame.first_layers.at[pixel], entry + 1));
}

// Whether a fragment hides what is behind it. One that is blended is kept as a layer instead. `uv_area` is a pixel's.
bool is_solid(uint material_offset, vec3 inputs, float uv_area, uint pixel, float depth, uint payload) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(material_offset));
    TextureUse use = material.at[0].textures[BASE_COLOR_TEXTURE];
    float alpha = inputs.z;
    bool blended = (material.at[0].flags & BLENDED) != 0;
    if (use.texture != NO_TEXTURE) {
        // The mips' alpha is dithered to keep the coverage, so one texel is read, unfiltered. It is at most half a
        // pixel wide, and no mip under 16 texels is used, so that the dither has room to be right.
        vec2 size = texture_size(use);
        float level = floor(min(0.5 * log2(max(uv_area * size.x * size.y, 1.0)) - 1.0, log2(min(size.x, size.y)) - 4.0));
        level = frame_has(FINEST_MIP) ? 0.0 : max(level, 0.0);
        size = floor(size * exp2(-level));
        alpha *= sample_level(use, level > 0.0 && !blended ? (floor(inputs.xy * size) + 0.5) / size : inputs.xy, level).a;
    }
    if (!blended || !frame_has(KEEP_LAYERS)) return alpha >= material.at[0].alpha_cutoff;
    if (alpha > 0.004 && alpha < 0.996) add_layer(pixel, depth, payload, alpha);
    return alpha >= 0.996;
}
#endif
