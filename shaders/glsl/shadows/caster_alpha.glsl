// The alpha test of a caster. Needs `pass.scene`.
#include "visibility/alpha.glsl"
#include "visibility/alpha_inputs.glsl"

// A blended or transmissive surface casts a shadow where it is at least half opaque.
bool casts_shadow(VisibleCluster cluster, vec3 inputs, float uv_area) {
    In_MaterialRecord material = In_MaterialRecord(geometry_at(cluster.material));
    float opacity = fragment_alpha(material, inputs, uv_area) * (1.0 - material.at[0].finish.transmission);
    return opacity >= material.at[0].alpha_cutoff;
}
