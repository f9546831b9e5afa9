// Places a visible cluster's vertices, for both rasterisers and for shading. Needs `pass.view`, `pass.scene` and
// `pass.drawn`.
#include "common/view.glsl"
#include "residency/geometry.glsl"
#include "residency/wind.glsl"
#include "visibility/payload.glsl"

// Both rasterisers place vertices on a grid of this many steps a pixel, the one that desktop hardware uses.
const int SUBPIXEL_BITS = 8;
const float SUBPIXELS = float(1 << SUBPIXEL_BITS);

// The one vertex function: where a vertex is in view space.
vec3 view_position(VisibleCluster cluster, Draw draw, ClusterVertex vertex) {
    if (pass.scene.gusts.blow) {
        vertex.position = swayed(pass.drawn.motions.at[cluster.draw], vertex.position, pass.scene.gusts.phases);
    }
    return apply(draw.view_from_model, vertex.position);
}

// The position on the sub-pixel grid. False if the point is behind the near plane or far outside the picture.
bool snap(vec3 position, out vec2 snapped) {
    precise vec2 pixel = position.xy * (pass.view.focal / lens(position.z)) + pass.view.principal;
    snapped = roundEven(pixel * SUBPIXELS);
    return position.z >= pass.view.near && depth_of(position.z) > 0.0 && max(abs(pixel.x), abs(pixel.y)) < 32768.0;
}

// Which sign of area on the screen is not drawn; 0 for neither. With y down, a front face's is negative.
int culled_sign(VisibleCluster cluster, Draw draw) {
    return (cluster.shape & DOUBLE_SIDED) != 0 ? 0 : draw.scale < 0.0 ? -1 : 1;
}
