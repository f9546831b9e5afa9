#version 460
// Culls blocks and their proxies, and lists the darts of those that pass: one for each pixel that their instances would
// cover if none hid another. BLOCK_LANES invocations share a block.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Proxies far;
    Culling culling;
    Detail detail;
    Append_Volley volleys;
};

#include "common/append.glsl"
#include "common/dispatch.glsl"
#include "far_field/pull.glsl"
#include "visibility/culling.glsl"
#include "visibility/range.glsl"

layout(local_size_x = GROUP_SIZE) in;

// Only a proxy that stands in for what is still being loaded is near enough to need more.
const float MOST_DARTS = 262144.0;
// A layer is thin if its model is fewer pixels tall, and dense if its instances would cover it so many times.
const float THIN_PIXELS = 1.5;
const float DENSE = 1.5;
// A dart takes the pixel that it lies in, whose centre is up to half a pixel away.
const float DART_MARGIN = 0.5 + NODE_MARGIN;

bool may_show(Box box, float pull) {
    Footprint area = footprint(box, DART_MARGIN);
    area.nearest *= (1.0 - pull) * (1.0 - MOST_SLIDE);
    return judge(box, area) == KEEP;
}

// It holds every dart.
Box box_of(PlacedProxy proxy) {
    vec2 gradient = proxy.gradient;
    float half_height = 0.5 * proxy.height + proxy.relief + proxy.radius * (abs(gradient.x) + abs(gradient.y));
    vec2 half_size = proxy.half_size + proxy.radius;
    mat3 axes = mat3(
        vec3(1.0, gradient.x, 0.0) * half_size.x,
        vec3(0.0, half_height, 0.0),
        vec3(0.0, gradient.y, 1.0) * half_size.y);
    vec3 center = proxy.origin + vec3(0.0, proxy.bottom + 0.5 * proxy.height, 0.0);
    return Box(view_rotation() * center, view_rotation() * axes * 1.001);
}

// The share of its instances that are not drawn singly.
float share_left_to(PlacedProxy proxy) {
    float range = pass.far.ranges.at[proxy.look];
    vec3 way = from_detail_eye(proxy.origin);
    if (range < 0.0 || length(way.xz) > pass.detail.view_distance) return 0.0;
    return clamp((length(way) / max(range, 1e-9) - HANDOVER_START) / (1.0 - HANDOVER_START), 0.0, 1.0);
}

// A thin, dense layer would fill a pixel that it only grazes, and so swell a skyline. Its darts count only in the
// middle of a pixel's height, and there are more of them to make up for that.
float band_of(PlacedProxy proxy, float area) {
    float distance = length(proxy.origin);
    float own_area =
        4.0 * proxy.half_size.x * proxy.half_size.y * abs(dot(proxy_normal(proxy), proxy.origin)) / distance;
    bool is_thin = proxy.height * pass.view.focal < THIN_PIXELS * distance;
    return is_thin && area > DENSE * own_area ? 0.5 : 1.0;
}

// For so many square metres. `center` is its middle in view space.
uint dart_count(PlacedProxy proxy, float area, vec3 center) {
    float distance = max(length(center), length(proxy.half_size) + proxy.height);
    // A pixel takes up less of the view towards the picture's corners.
    float cosine = max(center.z / length(center), 0.15);
    float pixels_per_metre = pass.view.focal / distance;
    float pixels = area * pixels_per_metre * pixels_per_metre / (cosine * cosine * cosine);
    return pixels > 0.0 ? uint(min(pixels + float(proxy.seed >> 8) / 16777216.0, MOST_DARTS)) : 0;
}

void list_darts(uint index) {
    PlacedProxy proxy = place_proxy(index);
    float share = share_left_to(proxy);
    if (proxy.weight * share == 0.0) return;
    Box box = box_of(proxy);
    float area = share * covered_area(proxy, -proxy.origin.y / length(proxy.origin));
    float band = band_of(proxy, area);
    uint darts = dart_count(proxy, area / band, box.center);
    if (darts == 0 || !may_show(box, pull_of(proxy))) return;
    uint volleys = (darts + VOLLEY_DARTS - 1) / VOLLEY_DARTS;
    uint first_entry = reserve_many(pass.volleys.head, volleys);
    for (uint i = 0; i < volleys && has_room_at(pass.volleys.head, first_entry + i); i++) {
        uint first = i * VOLLEY_DARTS;
        pass.volleys.entries.at[first_entry + i] = Volley(index, first, min(darts - first, VOLLEY_DARTS), band);
    }
}

void main() {
    uint block = item_index() / BLOCK_LANES;
    if (block >= pass.far.block_count || pass.far.blocks.at[block].half_size.x < 0.0) return;
    Box box;
    if (!place_node(pass.far.blocks.at[block], box) || !may_show(box, MOST_PULL)) return;
    for (uint place = item_index() % BLOCK_LANES; place < BLOCK_PROXIES; place += BLOCK_LANES) {
        list_darts(block * BLOCK_PROXIES + place);
    }
}
