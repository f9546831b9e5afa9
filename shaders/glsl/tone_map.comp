#version 460
// Adds bloom and turns light into colour, when shading was not the last pass.
#include "common.glsl"
#include "screen.glsl"
#include "bloom.glsl"
#include "tone.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// The share of all light that the lens scatters.
const float BLOOM = 0.07;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = pixel_index(at);
    uvec2 words = frame.radiance.at[pixel];
    vec3 radiance = unpack_radiance(words);
    if (look_has(LOOK_BLOOM)) radiance = mix(radiance, bloom_between(frame.look.bloom[0], (vec2(at) + 0.5) / 4.0), BLOOM);
    if (look_has(LOOK_TEMPORAL)) frame.look.toned.at[pixel] = pack_toned(tone_map(radiance), 0.5) | words.y >> 16 << 30;
    else write_color(pixel, tone_map(radiance));
}
