// Raster occlusion culling: each instance's oriented box is rasterised against the depth buffer, pixel by pixel.
//
// The method is the "temporal" one of Boudier and Kubisch, "GPU-Driven Large Scene Rendering" (GTC 2015). The first
// round draws what was visible in the last frame. All boxes are then tested against that depth, and the second round
// draws those that have newly passed. So it is conservative. They rasterise the boxes in hardware, and here a compute
// pass does.
//
//     gleaner verify demo:city --path walk --strategy gpu-frustum --cull-shader examples/culling/raster_boxes.glsl

// Whether a pixel of each instance's box passed the depth test.
#pragma buffer uint has_passed[instances]
// The boxes that are too large for one invocation. The columns are the three axes and the centre.
#pragma buffer mat4 large_boxes[4096]
#pragma buffer uint large_slots[4096]
#pragma buffer uint large_count[1]

#pragma pass start before over 1
#pragma pass test_small_box between over instances
// An invocation for each of 128 lanes of 4,096 boxes.
#pragma pass test_large_box between over 524288

const uint LANES = 128;
const uint MOST_PIXELS_ALONE = 1024;
// An impostor or a coarse level may stray from the model by the LOD error, so boxes grow by this many pixels.
const float MARGIN = 1.5;

struct ScreenBox {
    // Takes a point to where the box reaches from -1 to 1 along each axis.
    mat3 to_box;
    vec3 eye;
    uvec2 first;
    uvec2 size;
    float nearest;
};

mat3 grown_axes(Instance instance, View view) {
    float metres = MARGIN * (length(instance.center) + instance.radius) / view.focal;
    mat3 axes = instance.axes;
    for (int i = 0; i < 3; i++) {
        axes[i] += normalize(axes[i]) * metres;
    }
    return axes;
}

// One that crosses the near plane may cover any pixel.
ScreenBox on_screen(vec3 center, mat3 axes, View view) {
    vec3 low = vec3(1e30);
    vec3 high = vec3(-1e30);
    for (int i = 0; i < 8; i++) {
        vec3 corner = to_pixel(center + axes * (vec3(i & 1, i >> 1 & 1, i >> 2) * 2.0 - 1.0));
        low = min(low, corner);
        high = max(high, corner);
    }
    bool is_bounded = low.z > view.near;
    vec2 first = is_bounded ? clamp(ceil(low.xy - 0.5), vec2(0.0), view.size) : vec2(0.0);
    vec2 end = is_bounded ? clamp(floor(high.xy + 0.5), first, view.size) : view.size;
    mat3 to_box = inverse(axes);
    return ScreenBox(to_box, to_box * -center, uvec2(first), uvec2(end - first), low.z);
}

// Whether the box covers the pixel's centre, in front of what has been drawn there.
bool passes_at(ScreenBox box, uvec2 pixel) {
    float drawn = pixel_distance(pixel) * 1.001;
    if (drawn < box.nearest) return false;
    vec3 ray = box.to_box * from_pixel(vec2(pixel) + 0.5, 1.0);
    vec3 per_step = 1.0 / mix(ray, vec3(1e-20), equal(ray, vec3(0.0)));
    vec3 entries = -box.eye * per_step - abs(per_step);
    vec3 exits = -box.eye * per_step + abs(per_step);
    float entry = max(max(entries.x, entries.y), max(entries.z, 0.0));
    return entry <= min(min(exits.x, exits.y), min(exits.z, drawn));
}

bool in_frustum(vec3 center, mat3 axes, View view) {
    for (int i = 0; i < 5; i++) {
        vec4 plane = view.planes[i];
        if (dot(plane.xyz, center) + plane.w < -dot(abs(plane.xyz * axes), vec3(1.0))) return false;
    }
    return true;
}

void start(uint index, View view) {
    large_count(0) = 0;
}

void test_small_box(Instance instance, View view) {
    has_passed(instance.slot) = 0;
    mat3 axes = grown_axes(instance, view);
    if (!in_frustum(instance.center, axes, view)) return;
    ScreenBox box = on_screen(instance.center, axes, view);
    uint pixels = box.size.x * box.size.y;
    if (pixels > MOST_PIXELS_ALONE) {
        uint place = atomicAdd(large_count(0), 1);
        if (place >= large_slots_size.x) {
            has_passed(instance.slot) = 1;
            return;
        }
        large_slots(place) = instance.slot;
        large_boxes(place) = mat4(vec4(axes[0], 0.0), vec4(axes[1], 0.0), vec4(axes[2], 0.0), vec4(instance.center, 1.0));
        return;
    }
    for (uint i = 0; i < pixels; i++) {
        if (passes_at(box, box.first + uvec2(i % box.size.x, i / box.size.x))) {
            has_passed(instance.slot) = 1;
            return;
        }
    }
}

// Each lane takes every 128th column, from the top down.
void test_large_box(uint index, View view) {
    uint place = index / LANES;
    if (place >= large_count(0)) return;
    uint slot = large_slots(place);
    mat4 stored = large_boxes(place);
    ScreenBox box = on_screen(stored[3].xyz, mat3(stored), view);
    for (uint x = index % LANES; x < box.size.x && has_passed(slot) == 0; x += LANES) {
        for (uint y = 0; y < box.size.y; y++) {
            if (passes_at(box, box.first + uvec2(x, y))) {
                has_passed(slot) = 1;
                return;
            }
        }
    }
}

bool keep(Instance instance, View view) {
    return has_passed(instance.slot) != 0;
}
