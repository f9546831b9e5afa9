// What the two rasterisers of casters share. Needs `pass.scene`, `pass.drawn`, `pass.grid` and `pass.texels`.
#include "shadows/write_texel.glsl"
#include "visibility/vertices.glsl"
#ifdef ALPHA_TEST
#include "shadows/caster_alpha.glsl"
#endif

// Vertices lie on a grid of this many steps a texel.
const int SUBTEXEL_BITS = 4;
const float SUBTEXELS = float(1 << SUBTEXEL_BITS);

// Its texel and its depth.
vec3 caster_vertex(VisibleCluster cluster, Draw draw, uint vertex) {
    vec3 position = view_position(cluster, draw, posed_vertex(cluster, draw, vertex));
    precise vec2 texel = position.xy * pass.grid.cascades[cascade_of(draw.word)].focal;
    return vec3(texel, sun_depth(pass.grid.depth_range, position.z));
}

// One that is too far for integers is drawn in towards the anchor.
ivec2 snap_texel(vec2 texel) {
    const float FARTHEST = float(1 << 29 - SUBTEXEL_BITS);
    float longest = max(abs(texel.x), abs(texel.y));
    return ivec2(roundEven((longest > FARTHEST ? texel * (FARTHEST / longest) : texel) * SUBTEXELS));
}

// The texels whose centres lie in the rectangle around three snapped corners.
Footprint triangle_texels(ivec2 a, ivec2 b, ivec2 c) {
    const int HALF = 1 << SUBTEXEL_BITS - 1;
    return Footprint(min(a, min(b, c)) + HALF - 1 >> SUBTEXEL_BITS, max(a, max(b, c)) - HALF >> SUBTEXEL_BITS, 0.0);
}
