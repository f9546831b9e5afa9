// How much nearer a dart counts than it is. Needs `pass.view`, `pass.far` and `pass.detail`.
//
// The ground is drawn with an error, and a proxy is flat where the ground is not. Either would bury what is less than a
// pixel tall. So a dart keeps its pixel, but takes the depth at which its ray was that far above the proxy's rectangle.
#include "far_field/placed_proxy.glsl"

// As shares of the distance: the most that this moves a dart, and that sliding it to its pixel's centre does.
const float MOST_PULL = 0.03;
const float MOST_SLIDE = 0.02;

// The sine of the angle at which the eye looks down on its rectangle, or up.
float facing_of(PlacedProxy proxy) {
    return abs(dot(normalize(proxy_normal(proxy)), normalize(proxy.origin)));
}

float pull_of(PlacedProxy proxy) {
    float by_relief = min(proxy.relief / length(proxy.origin), 1.0 / pass.view.focal);
    float lift = 0.5 * pass.detail.error_per_metre + by_relief;
    return lift < MOST_PULL * facing_of(proxy) ? lift / facing_of(proxy) : MOST_PULL;
}
