// Places a visible cluster's vertices, for the rasterisers and for shading. Needs `pass.view`, `pass.scene` and
// `pass.drawn`.
#include "animation/skin.glsl"
#include "common/view.glsl"
#include "residency/geometry.glsl"
#include "residency/wind.glsl"
#include "visibility/payload.glsl"

// The camera's rasterisers place vertices on a grid of this many steps a pixel, the one that desktop hardware uses.
const int SUBPIXEL_BITS = 8;
const float SUBPIXELS = float(1 << SUBPIXEL_BITS);

// The one vertex function: where a vertex that has been posed is in view space.
vec3 view_position(VisibleCluster cluster, Draw draw, ClusterVertex vertex) {
    if (pass.scene.gusts.blow && (draw.word & AT_REST) == 0) {
        vertex.position = swayed(pass.drawn.motions.at[cluster.draw], vertex.position, pass.scene.gusts.phases);
    }
    return apply(draw.view_from_model, vertex.position);
}

// The position on the sub-pixel grid. False if the point is behind the near plane or far outside the picture.
bool snap(vec3 position, out vec2 snapped) {
    precise vec2 pixel = position.xy * (pass.view.focal / position.z) + pass.view.principal;
    snapped = roundEven(pixel * SUBPIXELS);
    // What NEAREST_INT takes. It has room for the largest picture.
    bool is_in_range = min(pixel.x, pixel.y) > -8000.0 && max(pixel.x, pixel.y) < 24000.0;
    return position.z >= pass.view.near && depth_of(position.z) > 0.0 && is_in_range;
}

// For the hardware. A vertex that is already on the grid cannot be rounded to another place than compute gave it.
vec4 clip_position(vec3 position) {
    vec2 snapped;
    bool is_snapped = snap(position, snapped);
    float w = position.z;
    vec2 scaled = is_snapped ? snapped / SUBPIXELS * w : position.xy * pass.view.focal + pass.view.principal * w;
    vec2 middle = vec2(pass.view.size) / 2.0;
    return vec4((scaled - middle * w) / (middle + float(GUARD_BAND)), pass.view.near, w);
}

// Which sign of area on the screen is not drawn; 0 for neither. With y down, a front face's is negative.
int culled_sign(VisibleCluster cluster, Draw draw) {
    return (cluster.shape & DOUBLE_SIDED) != 0 ? 0 : draw.scale < 0.0 ? -1 : 1;
}
