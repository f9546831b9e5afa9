#version 460
// Finds the normal that each pixel is shaded with, for the CPU to read. It is not part of a frame.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Scene scene;
    Drawn drawn;
    Looks looks;
    // With payloads.
    In_Identity identities;
    // Along the world's axes; zero for sky.
    Out_vec3 normals;
};

#include "common/grid.glsl"
#include "common/view.glsl"
#include "far_field/dart_point.glsl"
#include "lighting/impostor_point.glsl"

vec3 normal_at(ivec2 at, uint payload) {
    if (is_dart(payload)) return dart_point(payload, pixel_ray(vec2(at))).normal;
    if (is_impostor(payload)) return impostor_point(payload, at).normal;
    return triangle_point(payload, pixel_ray(vec2(at)), false).normal;
}

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    Identity identity = pass.identities.at[pixel_index(at)];
    vec3 normal = vec3(0.0);
    if (!isinf(identity.z)) normal = normal_at(at, identity.source) * view_rotation();
    pass.normals.at[pixel_index(at)] = normal;
}
