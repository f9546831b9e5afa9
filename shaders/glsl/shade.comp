#version 460
// Shades each pixel of the visibility buffer once.
#include "common.glsl"
#include "geometry.glsl"
#include "visibility.glsl"
#include "instance.glsl"
#include "impostor.glsl"
#include "textures.glsl"
#include "screen.glsl"
#include "material.glsl"
#include "lighting.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

Surface impostor_surface(uint payload, ivec2 pixel, out vec3 normal) {
    Impostor impostor = impostor_of(payload);
    uint texel = impostor_texel(impostor, pixel - first_pixel(impostor));
    normal = from_octahedron(unpackSnorm4x8(texel).zw) / frame.scene.scales.at[impostor.slot];
    normal = normalize(linear_part(frame.view.view_from_world) * (instance_rotation(impostor.slot) * normal));
    return In_Surface(geometry_at(impostor.palette)).at[texel >> 8 & 255];
}

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = at.y * frame.view.size.x + at.x;
    uvec2 seen = In_uvec2(frame.visibility).at[pixel];
    vec3 ray = pixel_ray(vec2(at)), radiance;
    if (seen.y == 0) {
        radiance = sky(normalize(ray));
    } else {
        vec3 normal;
        Surface surface;
        if (seen.x >= FIRST_IMPOSTOR_PAYLOAD) surface = impostor_surface(seen.x, ivec2(at), normal);
        else surface = triangle_surface(seen.x, ray, normal);
        radiance = light(surface, normal, -normalize(ray));
    }
    // The sky is fogged too, so that what fades into the fog leaves no outline.
    if (frame.fog.far + frame.fog.density > 0.0) {
        radiance = mix(radiance, frame.fog.color, seen.y == 0 ? 1.0 : fog_share(frame.view.near / uintBitsToFloat(seen.y)));
    }
    if (frame_has(KEEP_RADIANCE)) frame.radiance.at[pixel] = pack_radiance(radiance);
    else write_color(pixel, radiance);
}
