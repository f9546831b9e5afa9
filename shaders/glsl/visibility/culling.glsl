// The tests that nodes, instances and clusters share. Each may keep too much, but never drops what reaches a pixel.
// Needs `pass.view` and `pass.culling`.
#include "common/view.glsl"
#include "visibility/box.glsl"

const uint KEEP = 0;
// The last frame's depth hides it, so the late phase will test it again.
const uint RETRY = 1;
// The reasons to drop something, from the last test to the first.
const uint HIDDEN = 2;
const uint TOO_SMALL = 3;
const uint OUTSIDE = 4;

// Snapping moves a vertex by 1/512 of a pixel. An impostor fills its instance's footprint, so a node's must be larger.
const float LEAF_MARGIN = 1.0 / 128.0;
const float NODE_MARGIN = 1.0 / 64.0;
// What an occluder must be nearer by. It allows for a rasteriser's depth straying beyond a sliver's corners.
const float DEPTH_MARGIN = 1.0 + 1.0 / 1024.0;

bool reaches(Box box, vec3 normal, float distance) {
    return dot(normal, box.center) + dot(abs(normal * box.axes), vec3(1.0)) >= distance;
}

// In the view of the camera whose depth is in the pyramid.
Box in_previous_view(Box box) {
    Affine previous_from_view = pass.culling.previous_from_view;
    return Box(apply(previous_from_view, box.center), linear_part(previous_from_view) * box.axes);
}

bool in_frustum(Box box) {
    float slack = rounding(box);
    vec2 low = pass.view.principal / pass.view.focal;
    vec2 high = vec2(pass.view.size) / pass.view.focal - low;
    return reaches(box, vec3(0.0, 0.0, 1.0), pass.view.near - slack) && reaches(box, vec3(1.0, 0.0, low.x), -slack)
        && reaches(box, vec3(-1.0, 0.0, high.x), -slack) && reaches(box, vec3(0.0, 1.0, low.y), -slack)
        && reaches(box, vec3(0.0, -1.0, high.y), -slack);
}

Footprint footprint(Box box, float margin) {
    float slack = rounding(box);
    float nearest = box.center.z - reach(box.axes).z - slack;
    vec2 low = vec2(1e30);
    vec2 high = vec2(-1e30);
    [[unroll]] for (uint i = 0; i < 8; i++) {
        vec3 corner = box.center + box.axes * (vec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0);
        vec2 slope = corner.xy * (1.0 / corner.z);
        low = min(low, slope);
        high = max(high, slope);
    }
    float pad = margin + pass.view.focal * slack / nearest;
    low = ceil(low * pass.view.focal + pass.view.principal - 0.5 - pad);
    high = floor(high * pass.view.focal + pass.view.principal - 0.5 + pad);
    // A box that crosses the near plane may cover anything.
    bool bounded = nearest > pass.view.near;
    const vec2 FAR = vec2(FARTHEST_PIXEL);
    ivec2 first = ivec2(bounded ? clamp(low, -FAR, FAR) : -FAR);
    ivec2 last = ivec2(bounded ? clamp(high, -FAR, FAR) : FAR);
    return Footprint(first, last, nearest);
}

Footprint within_picture(Footprint area) {
    return Footprint(max(area.first, 0), min(area.last, ivec2(pass.view.size) - 1), area.nearest);
}

// Whether the depth pyramid is nearer everywhere in `area`.
bool is_hidden(Footprint area) {
    area = within_picture(area);
    if (area.nearest <= pass.view.near || is_empty(area)) return false;
    // The finest level at which the area spans at most 5 × 5 texels. Most visible things stop at the first.
    ivec2 span = area.last - area.first;
    int level = clamp((findMSB(max(span.x, span.y)) - 2) / 2, 0, int(PYRAMID_LEVELS) - 1);
    ivec2 first = area.first >> (2 * level + 2);
    ivec2 last = area.last >> (2 * level + 2);
    In_float texels = pass.culling.pyramid[0].texels;
    uint width = pass.culling.pyramid[0].size.x;
    [[unroll]] for (int i = 1; i < PYRAMID_LEVELS; i++) {
        texels = level == i ? pass.culling.pyramid[i].texels : texels;
        width = level == i ? pass.culling.pyramid[i].size.x : width;
    }
    float depth = pass.view.near / area.nearest * DEPTH_MARGIN;
    ivec2 at = first;
    while (at.y <= last.y && texels.at[at.y * width + at.x] > depth) {
        at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1);
    }
    return at.y > last.y;
}

// The early phase only guesses, from the last frame's depth, and leaves what that hides to the late phase.
uint verdict_on_hidden() {
    return pass.culling.is_late || pass.culling.frozen ? HIDDEN : RETRY;
}

// `area` is the box's footprint.
uint judge(Box box, Footprint area) {
    if (!pass.culling.enabled) return KEEP;
    Box before = in_previous_view(box);
    if (pass.culling.frustum && !in_frustum(box)) return OUTSIDE;
    if (pass.culling.frozen && pass.culling.frustum && !in_frustum(before)) return OUTSIDE;
    if (pass.culling.size && is_empty(area)) return TOO_SMALL;
    if (!pass.culling.occlusion) return KEEP;
    if (!pass.culling.is_late) area = footprint(before, LEAF_MARGIN);
    return is_hidden(area) ? verdict_on_hidden() : KEEP;
}
