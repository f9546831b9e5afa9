// What an impostor's pixel shows. Needs `pass.view`, `pass.scene` and `pass.drawn`.
#include "lighting/material.glsl"
#include "visibility/impostor.glsl"

SurfacePoint impostor_point(uint payload, ivec2 pixel) {
    Impostor impostor = impostor_of(payload);
    uint texel = impostor_texel(impostor, pixel - first_pixel(impostor));
    vec3 normal = from_octahedron(unpackSnorm4x8(texel).zw) / pass.scene.scales.at[impostor.slot];
    vec3 swing = follow_circuit(impostor.slot, normal);
    normal = normalize(view_rotation() * (instance_rotation(impostor.slot) * normal));
    Surface surface = In_Surface(geometry_at(impostor.palette)).at[texel >> 8 & 255];
    return SurfacePoint(surface, normal, impostor.slot, 0, 0.0, swing);
}
