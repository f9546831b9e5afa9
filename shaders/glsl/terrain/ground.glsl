// Gives a terrain its colours by slope and height, and detail at whatever size its pixels have. Needs `pass.view` and
// `pass.ground`.
#include "common/view.glsl"
#include "lighting/material.glsl"

// Noise from -0.5 to 0.5, and how it rises over one of its own cells along x and z.
struct Bumps {
    float value;
    vec2 rise;
};

// The finest cells are this many pixels wide at least, and 2 to the power of this many metres.
const float FINEST_PIXELS = 1.5;
const float FINEST_POWER = -7.0;
// The size of the patches that stay the same from any distance, likewise.
const float PATCH_POWER = 6.0;

// Value noise whose cells are 2 to the `power` metres wide. `way` is along x and z from the eye. The eye's own cell is
// added in integers, so that the noise is as fine far from the origin as at it.
Bumps bumps_at(vec2 way, float power) {
    float per_metre = exp2(-power);
    vec2 of_cell = vec2(pass.view.cell.xz & 0xffff) * (CELL_SIZE * per_metre);
    vec2 place = fract(of_cell) + (pass.view.eye.xz + way) * per_metre;
    // Turned by an eighth, so that no row of cells lines up with the terrain's own.
    place = vec2(place.x + place.y, place.x - place.y);
    ivec2 whole = ivec2(of_cell);
    uvec2 corner = uvec2(ivec2(floor(place)) + ivec2(whole.x + whole.y, whole.x - whole.y));
    uvec2 rows = (corner.y + uvec2(0, 1)) * 0x85ebca6bu + floatBitsToUint(power);
    uvec4 bits = (corner.x + uvec4(0, 1, 0, 1)) * 0x9e3779b9u ^ rows.xxyy;
    vec4 values = vec4(ivec4((bits ^ bits >> 15) * 0x846ca68bu) >> 8) / 16777216.0;

    vec2 within = fract(place);
    vec2 blend = within * within * (3.0 - 2.0 * within);
    vec2 along_x = mix(values.xz, values.yw, blend.x);
    vec2 steps = vec2(mix(values.y - values.x, values.w - values.z, blend.y), along_x.y - along_x.x);
    vec2 rise = steps * 6.0 * within * (1.0 - within);
    return Bumps(mix(along_x.x, along_x.y, blend.y), vec2(rise.x + rise.y, rise.x - rise.y));
}

// Three sizes of noise, each four times the last, that follow the size of a pixel without a step.
Bumps detail_at(vec2 way, float pixel_metres) {
    float level = max(0.5 * (log2(FINEST_PIXELS * pixel_metres) - FINEST_POWER), 0.0);
    float power = FINEST_POWER + 2.0 * floor(level);
    vec3 weights = vec3(1.0 - fract(level), 1.0, fract(level));
    Bumps sum = Bumps(0.0, vec2(0.0));
    [[unroll]] for (int i = 0; i < 3; i++) {
        Bumps bumps = bumps_at(way, power + 2.0 * float(i + 1));
        sum.value += bumps.value * weights[i];
        sum.rise += bumps.rise * weights[i];
    }
    return sum;
}

// From 0 outside the range to 1 inside it, over twice the `width`.
float within(vec2 range, float value, float width) {
    return clamp(0.5 + 0.5 * min(value - range.x, range.y - value) / width, 0.0, 1.0);
}

// `raggedness` is noise that shifts the layers' edges.
vec3 layered_color(float height, vec3 normal, float raggedness) {
    float slope = length(normal.xz) / (1.0 + normal.y) + 0.07 * raggedness;
    height += pass.ground.ragged_metres * raggedness;
    vec3 color = pass.ground.layers[0].color;
    for (uint index = 1; index < pass.ground.layer_count; index++) {
        GroundLayer layer = pass.ground.layers[index];
        float by_height = within(layer.elevation, height, 0.2 * pass.ground.ragged_metres);
        color = mix(color, layer.color, within(layer.slope, slope, 0.02) * by_height);
    }
    return color;
}

// `position` is in view space.
void dress_ground(inout SurfacePoint point, vec3 position) {
    vec3 way = position * view_rotation();
    vec3 normal = point.normal * view_rotation();
    float facing = max(abs(dot(point.normal, normalize(position))), 0.05);
    float pixel_metres = position.z / pass.view.focal * inversesqrt(facing);
    Bumps detail = detail_at(way.xz, pixel_metres);
    // An image has its own detail, down to some size.
    float strength = 1.0 - smoothstep(0.05, 1.0, pixel_metres);
    if ((point.flags & TEXTURED) == 0) {
        float patches = bumps_at(way.xz, PATCH_POWER).value * (1.0 - smoothstep(15.0, 40.0, pixel_metres));
        float height = float(pass.view.cell.y) * CELL_SIZE + pass.view.eye.y + way.y;
        point.surface.base_color = layered_color(height, normal, patches + 0.5 * detail.value);
        point.surface.base_color *= 1.0 + patches * vec3(0.45, 0.25, 0.1);
        strength = 0.45 + 0.55 * strength;
    }
    point.surface.base_color *= 1.0 + 0.45 * strength * detail.value;
    normal.xz -= 0.13 * strength * detail.rise;
    point.normal = view_rotation() * normalize(normal);
}
