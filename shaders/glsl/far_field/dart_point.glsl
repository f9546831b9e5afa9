// What a dart's pixel shows. Needs `pass.view` and `pass.looks`.
#include "common/view.glsl"
#include "lighting/material.glsl"
#include "visibility/payload.glsl"

// `ray` is the pixel's.
SurfacePoint dart_point(uint payload, vec3 ray) {
    uint word = pass.looks.points.at[payload - FIRST_DART_PAYLOAD];
    uint look = look_of(payload);
    // The normal was baked for a viewer towards +Z.
    vec3 to_eye = normalize_or(-(ray * view_rotation()) * vec3(1.0, 0.0, 1.0), vec3(0.0, 0.0, 1.0));
    mat3 heading = mat3(vec3(to_eye.z, 0.0, -to_eye.x), vec3(0.0, 1.0, 0.0), to_eye);
    SurfacePoint point;
    point.surface = pass.looks.surfaces.at[look * LOOK_SURFACES + (word >> 8 & 255)];
    point.normal = view_rotation() * (heading * from_octahedron(unpackSnorm4x8(word).zw));
    point.slot = NOT_DRAWN;
    point.swing = vec3(0.0);
    point.flags = 0;
    point.height = pass.looks.records.at[look].bottom + pass.looks.records.at[look].height * float(word & 255) / 255.0;
    return point;
}
