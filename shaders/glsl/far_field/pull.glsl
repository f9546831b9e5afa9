// How much nearer a dart counts than it is. Needs `pass.view`, `pass.far` and `pass.detail`.
//
// The ground is drawn with an error, and a pixel's depth is that of its centre. Either would bury what is less than a
// pixel tall. So a dart keeps its pixel, but takes the depth at which its ray was that far above the proxy's rectangle.
#include "far_field/placed_proxy.glsl"

// As a share of the distance.
const float MOST_PULL = 0.04;

float pull_of(PlacedProxy proxy) {
    float distance = length(proxy.origin);
    float pixel = 1.0 / pass.view.focal;
    float lift = 0.6 * pixel + 0.5 * pass.detail.error_per_metre + min(proxy.relief / distance, pixel);
    float facing = abs(dot(normalize(proxy_normal(proxy)), proxy.origin)) / distance;
    return lift < MOST_PULL * facing ? lift / facing : MOST_PULL;
}
