#version 460
// Adds bloom and turns light into colour, when shading was not the last pass.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_uvec2 radiance;
    bool has_bloom;
    RadianceImage bloom;
    float exposure;
    // Anti-aliasing follows, so the colour goes to `toned`, and not to `picture`.
    bool is_antialiased;
    // For each pixel, ten bits of each channel, and the two of the radiance's looseness.
    Out_uint toned;
    ColorTarget picture;
};

#include "common/dispatch.glsl"
#include "common/view.glsl"
#include "post/bloom.glsl"
#include "post/tone.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

// The share of all light that the lens scatters.
const float BLOOM_SHARE = 0.07;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (!is_in_picture(at)) return;
    uint pixel = pixel_index(at);
    uvec2 words = pass.radiance.at[pixel];
    vec3 radiance = unpack_radiance(words);
    if (pass.has_bloom) radiance = mix(radiance, bloom_between(pass.bloom, (vec2(at) + 0.5) / 4.0), BLOOM_SHARE);
    vec3 color = tone_map(radiance, pass.exposure);
    if (pass.is_antialiased) {
        pass.toned.at[pixel] = pack_toned(color, 0.5) | unpack_looseness(words) << 30;
    } else {
        pass.picture.pixels.at[pixel] = pack_color(color, pass.picture.bgra);
    }
}
