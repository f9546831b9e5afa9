#version 460
// Lists for each tile the lights that reach one of its clusters that has a surface. One invocation a tile.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    In_ViewLight sources;
    Zones zones;
    In_uint zone_bits;
    uvec2 blocks;
    In_DepthSpan spans;
    uvec2 tile_counts;
    Out_TileLights tiles;
    Append_uint listed;
};

#include "common/append.glsl"
#include "common/grid.glsl"
#include "common/view.glsl"
#include "lights/slices.glsl"

struct Tile {
    // Through its middle, with a z of 1.
    vec3 ray;
    DepthSpan depths;
    // Of its zone's words.
    uint first_word;
};

DepthSpan depths_of(uvec2 tile) {
    const uint SIDE = LIGHT_TILE_SIDE / LIGHT_BLOCK_SIDE;
    DepthSpan depths = NO_DEPTHS;
    [[unroll]] for (uint i = 0; i < SIDE * SIDE; i++) {
        uvec2 block = min(tile * SIDE + uvec2(i % SIDE, i / SIDE), pass.blocks - 1);
        depths = joined(depths, pass.spans.at[block.y * pass.blocks.x + block.x]);
    }
    return depths;
}

// Whether a spot light's cone misses a sphere.
bool misses_cone(uint source, vec3 center, float radius) {
    float scale = pass.sources.at[source].cone_scale;
    if (scale == 0.0) return false;
    float cosine = -pass.sources.at[source].cone_offset / scale;
    vec3 way = center - pass.sources.at[source].position;
    vec3 axis = pass.sources.at[source].axis;
    return cosine * length(cross(way, axis)) - sqrt(max(1.0 - cosine * cosine, 0.0)) * dot(way, axis) > radius;
}

bool reaches(Tile tile, uint source) {
    vec3 center = pass.sources.at[source].position;
    float range = pass.sources.at[source].range;
    // Each of the tile's points lies this near to its middle ray, so the light's sphere grows by as much.
    float farthest = min(center.z + range, tile.depths.farthest);
    float spread = farthest * (0.71 * float(LIGHT_TILE_SIDE) / pass.view.focal + 1e-5);
    float radius = range + spread;
    float per_z = 1.0 / dot(tile.ray, tile.ray);
    float middle = dot(center, tile.ray) * per_z;
    vec3 miss = center - tile.ray * middle;
    float slack = radius * radius - dot(miss, miss);
    float half_chord = sqrt(max(slack * per_z, 0.0));
    float first = max(middle - half_chord, tile.depths.nearest);
    float last = min(middle + half_chord, tile.depths.farthest);
    if (slack < 0.0 || first > last || (slices_between(first, last) & tile.depths.slices) == 0) return false;
    return !misses_cone(source, tile.ray * (0.5 * (first + last)), spread + 0.5 * (last - first) * length(tile.ray));
}

// Returns how many lights reach the tile. It stores the first `room` of them from `first` on.
uint find_lights(Tile tile, uint first, uint room) {
    uint count = 0;
    for (uint summary = 0; summary < pass.zones.summary_words; summary++) {
        for (uint words = pass.zone_bits.at[tile.first_word + summary]; words != 0; words &= words - 1) {
            uint word = 32 * summary + findLSB(words);
            uint bits = pass.zone_bits.at[tile.first_word + pass.zones.summary_words + word];
            for (; bits != 0; bits &= bits - 1) {
                uint source = 32 * word + findLSB(bits);
                if (!reaches(tile, source)) continue;
                if (count < room) pass.listed.entries.at[first + count] = source;
                count++;
            }
        }
    }
    return count;
}

void main() {
    uvec2 at = uvec2(grid_place());
    if (any(greaterThanEqual(at, pass.tile_counts))) return;
    uvec2 zone = at / (LIGHT_ZONE_SIDE / LIGHT_TILE_SIDE);
    Tile tile;
    tile.ray = pixel_ray((vec2(at) + 0.5) * float(LIGHT_TILE_SIDE) - 0.5);
    tile.depths = depths_of(at);
    tile.first_word = (zone.y * pass.zones.across + zone.x) * pass.zones.words_each;
    uint count = 0;
    if (tile.depths.slices != 0) count = find_lights(tile, 0, 0);
    uint first = min(reserve_many(pass.listed.head, count), pass.listed.head.capacity);
    count = min(count, pass.listed.head.capacity - first);
    if (count > 0) count = min(find_lights(tile, first, count), count);
    pass.tiles.at[at.y * pass.tile_counts.x + at.x] = TileLights(first, count);
}
