#version 460
// Adds bloom and turns light into colour, when shading was not the last pass.
#include "common/prelude.glsl"

// Anti-aliasing follows, so the colour goes to `toned`, and not to `picture`.
#pragma variant IS_ANTIALIASED

struct Parameters {
    View view;
    float exposure;
    // The stops that automatic exposure adds to that.
    In_float metered_stops;
    ColorTarget picture;
};

#include "common/color.glsl"
#include "common/grid.glsl"
#include "common/filters.glsl"
#include "common/view.glsl"
#include "post/tone.glsl"

layout(constant_id = 0) const bool HAS_BLOOM = true;
// One of the layout's.
layout(constant_id = 1) const uint CURVE = 2;
layout(constant_id = 2) const bool IS_METERED = true;
layout(set = 3, binding = 1, rgba16f) readonly uniform image2D light;
layout(set = 2, binding = 0) uniform sampler2D bloom;
#ifdef IS_ANTIALIASED
// Its two bits of alpha are the light's mark.
layout(set = 3, binding = 0, rgb10_a2) writeonly uniform image2D toned;
#endif

// The share of all light that the lens scatters.
const float BLOOM_SHARE = 0.07;

void main() {
    ivec2 at = grid_place();
    if (!is_in_picture(at)) return;
    vec4 radiance = imageLoad(light, at);
    if (HAS_BLOOM) radiance.rgb = mix(radiance.rgb, between_texels(bloom, (vec2(at) + 0.5) / 4.0).rgb, BLOOM_SHARE);
    float exposure = pass.exposure;
    if (IS_METERED) exposure *= exp2(pass.metered_stops.at[0]);
    vec3 color = tone_map(radiance.rgb, exposure, CURVE);
#ifdef IS_ANTIALIASED
    imageStore(toned, at, vec4(color, radiance.a / MOVED));
#else
    pass.picture.pixels.at[pixel_index(at)] = pack_color(color, pass.picture.bgra);
#endif
}
