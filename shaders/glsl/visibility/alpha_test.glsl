// The alpha test, for the camera's rasterisers. Needs `pass.scene` and `pass.layers`.
#include "visibility/alpha.glsl"
#include "transparency/add_layer.glsl"

// A blended fragment is clear below the first alpha, and opaque from the second on.
const float CLEAR_ALPHA = 0.004;
const float OPAQUE_ALPHA = 0.996;

// Whether a fragment hides what is behind it. One that is blended is kept as a layer instead. `inputs` are from
// `alpha_inputs`, and `uv_area` is a pixel's.
bool is_solid(uint material_offset, vec3 inputs, float uv_area, uint pixel, float depth, uint payload) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(material_offset));
    float alpha = fragment_alpha(material, inputs, uv_area);
    bool blended = (material.at[0].flags & BLENDED) != 0;
    if (!blended || !pass.layers.enabled) return alpha >= material.at[0].alpha_cutoff;
    bool is_opaque = alpha >= OPAQUE_ALPHA && (material.at[0].flags & TRANSMISSIVE) == 0;
    if (alpha > CLEAR_ALPHA && !is_opaque) add_layer(pixel, depth, payload, min(alpha, 1.0));
    return is_opaque;
}
