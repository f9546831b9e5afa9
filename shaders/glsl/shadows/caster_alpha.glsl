// The alpha test of a caster. Needs `pass.scene`.
#include "visibility/alpha.glsl"
#include "visibility/alpha_inputs.glsl"

// A blended or transmissive surface shades as many of every four texels as it is opaque. The filter evens them out.
bool casts_shadow(VisibleCluster cluster, vec3 inputs, float uv_area, ivec2 texel) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(cluster.material));
    float opacity = fragment_alpha(material, inputs, uv_area) * (1.0 - material.at[0].finish.transmission);
    float dithered = (float(((texel.x ^ texel.y) & 1) << 1 | texel.y & 1) + 0.5) / 4.0;
    return opacity >= ((material.at[0].flags & BLENDED) != 0 ? dithered : material.at[0].alpha_cutoff);
}
