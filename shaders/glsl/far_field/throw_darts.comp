#version 460
// Draws proxies as darts, one pixel each. One invocation a volley.
//
// A dart is a point that shows of the model, at a random place among the proxy's instances. There are as many as those
// would cover pixels, so darts hide each other as often as the instances would (Wand et al., "The Randomized z-Buffer
// Algorithm", 2001). A dart's place follows from its number, and so stays put as the camera moves.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Proxies far;
    Detail detail;
    RasterTarget target;
    Entries_Volley volleys;
};

#include "common/dispatch.glsl"
#include "common/lists.glsl"
#include "far_field/pull.glsl"
#include "visibility/write_pixel.glsl"

layout(local_size_x = GROUP_SIZE) in;

// A relief of up to this share of a proxy's half size is taken for the ground's, and more for instances above others.
const float GROUND_RELIEF = 0.5;

// From -1 to 1: one of so many even steps as `count` bits from `first` on can name.
float signed_random(uint bits, int first, int count) {
    int steps = 1 << count;
    return (float(int(bits >> first) & steps - 1) + 0.5) * (2.0 / float(steps)) - 1.0;
}

void main() {
    uint entry = entry_at(pass.volleys.head, item_index());
    if (entry == NO_ENTRY) return;
    Volley volley = pass.volleys.entries.at[entry];
    PlacedProxy proxy = place_proxy(volley.proxy);
    float near = pass.view.near / (1.0 - pull_of(proxy));
    // In 64ths, so that a dart's own bits can choose between the two nearest.
    uint elevation = uint(64.0 * elevation_place(-proxy.origin.y / length(proxy.origin)));
    uint first_point = proxy.look * LOOK_ELEVATIONS * LOOK_POINTS;
    // Uneven ground is drawn as its plane. Darts that strayed from that would no longer hide trunks behind crowns.
    float stacking = max(proxy.relief - GROUND_RELIEF * max(proxy.half_size.x, proxy.half_size.y), 0.0);
    // By what share the depth of a plane such as its own grows for each pixel to the right and down.
    vec3 normal = view_rotation() * proxy_normal(proxy);
    vec3 middle = view_rotation() * proxy.origin;
    float towards_eye = dot(normal, middle) / middle.z;
    vec2 slide = abs(towards_eye) > 1e-6 ? -normal.xy / (towards_eye * pass.view.focal) : vec2(0.0);
    // Anti-aliasing shifts each frame by another part of a pixel, and averages them. So each has other darts.
    uvec2 shift = floatBitsToUint(fract(pass.view.principal - vec2(pass.view.size) / 2.0));
    uint seed = proxy.seed + scramble(shift.x + scramble(shift.y));

    for (uint dart = volley.first; dart < volley.first + volley.count; dart++) {
        uint place_bits = scramble(seed + dart * 0x9e3779b9u);
        uint point_bits = scramble(place_bits);
        uint point = first_point + (elevation + (point_bits >> 26)) / 64 * LOOK_POINTS + point_bits % LOOK_POINTS;
        float level = float(int(pass.far.looks.points.at[point] & 255)) / 255.0;
        vec2 root = vec2(signed_random(place_bits, 0, 16), signed_random(place_bits, 16, 16)) * proxy.half_size;
        vec2 aside = vec2(signed_random(point_bits, 9, 6), signed_random(point_bits, 15, 6)) * proxy.radius;
        float ground = dot(root, proxy.gradient) + signed_random(point_bits, 21, 5) * stacking;
        vec3 offset = vec3(root.x + aside.x, ground + proxy.bottom + level * proxy.height, root.y + aside.y);

        vec3 position = view_rotation() * (proxy.origin + offset);
        float per_z = 1.0 / position.z;
        vec2 exactly = position.xy * (per_z * pass.view.focal) + pass.view.principal;
        vec2 at = floor(exactly);
        // At the pixel's centre, so that the highest of its darts wins, and not the one that lies lowest in it.
        float depth = near * per_z * (1.0 - clamp(dot(at + 0.5 - exactly, slide), -MOST_SLIDE, MOST_SLIDE));
        bool is_in_band = abs(at.y + 0.5 - exactly.y) <= 0.5 * volley.band;
        if (!(is_in_band && depth > 0.0 && depth < 1.0) || at != clamp(at, vec2(0.0), vec2(pass.view.size - 1)))
            continue;
        uint pixel = band_index(pass.view.size.x, NEAREST_INT(at));
        if (may_win(pixel, depth)) write_pixel(pixel, depth, FIRST_DART_PAYLOAD + point, BY_IMPOSTOR);
    }
}
