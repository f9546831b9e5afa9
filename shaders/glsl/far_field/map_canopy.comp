#version 460
// Adds to the canopy map what each proxy takes from the sun. One invocation a proxy.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    Proxies far;
    // Along the world's axes, towards it.
    vec3 sun;
    // Along x and z, from the map's anchor.
    vec2 eye;
    // Two words for each `CanopyTexel`.
    Atomic_uint texels;
};

#include "common/dispatch.glsl"
#include "far_field/canopy_grid.glsl"
#include "far_field/placed_proxy.glsl"

layout(local_size_x = GROUP_SIZE) in;

// No sunlight that can be seen gets through more. It keeps the sums within their words.
const float DEEPEST = 16.0;
// A proxy that is wider than this many texels is nearer than it would be if all were loaded, and is left out.
const int WIDEST = 128;

// `low` and `high` are the corners of a proxy, in texels from the level's corner, and `depth` is its optical depth.
void spread(uint level, vec2 low, vec2 high, float depth, float height) {
    ivec2 first = ivec2(max(floor(low), 0.0));
    ivec2 last = ivec2(min(floor(high), float(CANOPY_SIDE - 1)));
    if (any(greaterThan(last - first, ivec2(WIDEST)))) return;
    ivec2 at = first;
    while (at.y <= last.y) {
        vec2 overlap = min(high, vec2(at + 1)) - max(low, vec2(at));
        float part = min(depth * overlap.x * overlap.y, DEEPEST) * CANOPY_FIXED_POINT;
        atomicAdd(pass.texels.at[2 * canopy_index(level, at)], NEAREST_INT(part));
        atomicAdd(pass.texels.at[2 * canopy_index(level, at) + 1], uint(part * min(height, 200.0)));
        at = at.x < last.x ? ivec2(at.x + 1, at.y) : ivec2(first.x, at.y + 1);
    }
}

void main() {
    uint index = item_index();
    uint block = index / BLOCK_PROXIES;
    if (block >= pass.far.block_count || pass.far.blocks.at[block].half_size.x < 0.0) return;
    PlacedProxy proxy = place_proxy(index);
    if (proxy.weight == 0.0 || pass.far.ranges.at[proxy.look] < 0.0) return;

    // Of the sun's beam that falls on a square metre of the map.
    float cross_section = max(dot(proxy_normal(proxy), pass.sun), 0.05);
    vec2 half_size = max(proxy.half_size, max(proxy.radius, 1e-3));
    float depth = covered_area(proxy, pass.sun.y) / (cross_section * 4.0 * half_size.x * half_size.y);
    vec2 middle = pass.eye + proxy.origin.xz;
    vec2 nearest = abs(middle) - half_size;
    vec2 farthest = abs(middle) + half_size;
    for (uint level = 0; level < CANOPY_LEVELS; level++) {
        float texel = canopy_texel_metres(level);
        bool is_outside = max(nearest.x, nearest.y) / texel >= float(CANOPY_SIDE / 2);
        bool is_served_by_finer = max(farthest.x, farthest.y) / texel < 0.5 * (1.0 - CANOPY_RIM) * CANOPY_REACH - 2.0;
        if (level > 0 && is_served_by_finer) break;
        if (is_outside) continue;
        vec2 center = middle / texel + float(CANOPY_SIDE / 2);
        spread(level, center - half_size / texel, center + half_size / texel, depth, proxy.bottom + proxy.height);
    }
}
