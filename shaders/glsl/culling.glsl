// The tests that nodes, instances and clusters share. Each may keep too much, but never drops what reaches a pixel.

// In view space. The columns of `axes` reach from the centre to three faces.
struct Box {
    vec3 center;
    mat3 axes;
};

// The pixels whose centres a box may cover, which may lie outside the picture, and its least z.
struct Footprint {
    ivec2 first;
    ivec2 last;
    float nearest;
};

const uint KEEP = 0;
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

vec3 reach(mat3 axes) {
    return abs(axes[0]) + abs(axes[1]) + abs(axes[2]);
}

// A bound on how far rounding may have moved a point of the box.
float rounding(Box box) {
    return 1e-6 * dot(abs(box.center) + reach(box.axes), vec3(1.0));
}

bool reaches(Box box, vec3 normal, float distance) {
    return dot(normal, box.center) + dot(abs(normal * box.axes), vec3(1.0)) >= distance;
}

bool in_frustum(Box box) {
    float slack = rounding(box);
    vec2 low = frame.view.principal / frame.view.focal;
    vec2 high = vec2(frame.view.size) / frame.view.focal - low;
    if (frame_has(ORTHOGRAPHIC)) {
        vec3 extent = reach(box.axes) + slack;
        return all(greaterThanEqual(box.center + extent, vec3(-low, frame.view.near))) && all(lessThanEqual(box.center - extent, vec3(high, frame.view.far)));
    }
    return reaches(box, vec3(0.0, 0.0, 1.0), frame.view.near - slack)
        && reaches(box, vec3(1.0, 0.0, low.x), -slack) && reaches(box, vec3(-1.0, 0.0, high.x), -slack)
        && reaches(box, vec3(0.0, 1.0, low.y), -slack) && reaches(box, vec3(0.0, -1.0, high.y), -slack);
}

Footprint footprint(Box box, float margin) {
    float slack = rounding(box);
    float nearest = box.center.z - reach(box.axes).z - slack;
    vec2 low = vec2(1e30), high = vec2(-1e30);
    [[unroll]] for (uint i = 0; i < 8; i++) {
        vec3 corner = box.center + box.axes * (vec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0);
        vec2 slope = corner.xy * (1.0 / lens(corner.z));
        low = min(low, slope);
        high = max(high, slope);
    }
    float pad = margin + frame.view.focal * slack / lens(nearest);
    low = ceil(low * frame.view.focal + frame.view.principal - 0.5 - pad);
    high = floor(high * frame.view.focal + frame.view.principal - 0.5 + pad);
    // A box that crosses the near plane may cover anything.
    bool bounded = nearest > frame.view.near;
    const vec2 FAR = vec2(1e8);
    return Footprint(ivec2(bounded ? clamp(low, -FAR, FAR) : -FAR), ivec2(bounded ? clamp(high, -FAR, FAR) : FAR), nearest);
}

Footprint within_picture(Footprint area) {
    return Footprint(max(area.first, 0), min(area.last, ivec2(frame.view.size) - 1), area.nearest);
}

bool is_empty(Footprint area) {
    return any(greaterThan(area.first, area.last));
}

// Whether the depth pyramid is nearer everywhere in `area`.
bool is_hidden(Footprint area) {
    area = within_picture(area);
    if (area.nearest <= frame.view.near || is_empty(area)) return false;
    // The finest level at which the area spans at most 5 × 5 texels. Most visible things stop at the first.
    ivec2 span = area.last - area.first;
    int level = clamp((findMSB(max(span.x, span.y)) - 2) / 2, 0, int(PYRAMID_LEVELS) - 1);
    ivec2 first = area.first >> (2 * level + 2), last = area.last >> (2 * level + 2);
    In_float texels = In_float(frame.pyramid[0].texels);
    uint width = frame.pyramid[0].size.x;
    [[unroll]] for (int i = 1; i < PYRAMID_LEVELS; i++) {
        texels = level == i ? In_float(frame.pyramid[i].texels) : texels;
        width = level == i ? frame.pyramid[i].size.x : width;
    }
    float depth = frame.view.near / area.nearest * DEPTH_MARGIN;
    ivec2 at = first;
    while (at.y <= last.y && texels.at[at.y * width + at.x] > depth) {
        at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1);
    }
    return at.y > last.y;
}

// The early phase guesses from last frame's depth and leaves what it doubts to the late phase, which knows.
uint judge(Box box, Footprint area, uint skip_flag) {
    if (frame_has(skip_flag)) return KEEP;
    Box before = Box(apply(frame.previous_from_view, box.center), linear_part(frame.previous_from_view) * box.axes);
    if (frame_has(CULL_FRUSTUM) && !in_frustum(box)) return OUTSIDE;
    if (frame_has(FROZEN) && frame_has(CULL_FRUSTUM) && !in_frustum(before)) return OUTSIDE;
    if (frame_has(CULL_SMALL) && is_empty(area)) return TOO_SMALL;
    if (!frame_has(CULL_OCCLUDED)) return KEEP;
    if (push.phase == 0) area = footprint(before, LEAF_MARGIN);
    return !is_hidden(area) ? KEEP : push.phase == 0 && !frame_has(FROZEN) ? RETRY : HIDDEN;
}

// `center` is relative to the eye, and both are along the world's axes.
bool beyond_view_distance(vec3 center, vec3 half_size) {
    if (frame_has(FROZEN)) center -= frame.detail_eye * linear_part(frame.view.view_from_world);
    return length(max(abs(center.xz) - half_size.xz, 0.0)) > frame.view_distance;
}

// The error that is too small to see anywhere in a sphere. It depends on distance alone, not on where the camera points.
float allowed_error(vec3 center, float radius) {
    if (frame_has(ORTHOGRAPHIC)) return frame.error_per_metre;
    center -= frame.detail_eye;
    precise float squared = center.x * center.x + center.y * center.y + center.z * center.z;
    precise float error = max(sqrt(squared) - radius, 0.0) * frame.error_per_metre;
    return error;
}

#define COUNT_STAGE(stage, amount) \
    if (frame_has(COUNT_FUNNEL) && !is_retry(push.list)) { \
        uint total = subgroupAdd(uint(amount)); \
        if (subgroupElect()) atomicAdd(frame.counters.at[0].funnel.stage, uint64_t(total)); \
    }
