#version 460
// For each point of a grid over the terrain, finds the height below which the terrain hides the sun.
#include "common/prelude.glsl"

struct Parameters {
    In_float heights;
    uvec2 size;
    // The columns and rows to the next cell towards the sun.
    vec2 step;
    // How far the sun's ray rises over that.
    float rise;
    // Of all the terrain.
    float highest;
    Out_float shadow_heights;
};

#include "common/pass.glsl"
#include "common/grid.glsl"
#include "terrain/grid.glsl"

// Each step is this much longer than the one before, since a far ridge's edge is blurred anyway.
const float GROWTH = 1.06;

void main() {
    ivec2 at = grid_place();
    if (any(greaterThanEqual(at, pass.size))) return;
    // Far enough below the ground to be in the sun whatever its error, and near enough to blend with its neighbours.
    float shadow = pass.heights.at[at.y * pass.size.x + at.x] - 2.0 * pass.rise;
    for (float steps = 1.5; pass.highest - steps * pass.rise > shadow; steps = steps * GROWTH + 0.7) {
        vec2 place = vec2(at) + steps * pass.step;
        if (!is_on_grid(pass.size, place)) break;
        shadow = max(shadow, height_on_grid(pass.heights, pass.size, place) - steps * pass.rise);
    }
    pass.shadow_heights.at[at.y * pass.size.x + at.x] = shadow;
}
