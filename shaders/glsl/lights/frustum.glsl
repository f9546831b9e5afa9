// Needs `pass.view`.
#include "common/view.glsl"

// How far a point in view space lies within the nearest of the view's planes. It is negative outside.
float within_frustum(vec3 point) {
    vec2 low = pass.view.principal / pass.view.focal;
    vec4 slopes = vec4(low, vec2(pass.view.size) / pass.view.focal - low);
    vec4 inside = (vec4(point.xy, -point.xy) + slopes * point.z) * inversesqrt(1.0 + slopes * slopes);
    return min(min(min(inside.x, inside.y), min(inside.z, inside.w)), point.z);
}
