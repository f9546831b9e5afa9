#version 460
// Blends this frame into the last one's result, found through each pixel's velocity.
//
// The history is held to the spread of the colours around the pixel. In a field that spread is wide, so many frames
// are averaged and nothing shimmers; where something has moved away it is narrow, so nothing trails.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    // What tone_map.comp wrote.
    In_uint toned;
    In_uint velocities;
    // The last frame's `resolved`.
    In_uint history;
    // For each pixel, ten bits of each channel.
    Out_uint resolved;
    ColorTarget picture;
    // The least share that this frame has in the result; 1 if there is no history.
    float fresh_share;
};

#include "common/color.glsl"
#include "common/dispatch.glsl"
#include "common/view.glsl"

layout(local_size_x = TILE_SIDE, local_size_y = TILE_SIDE) in;

vec3 history_at(ivec2 pixel) {
    return unpack_toned(pass.history.at[pixel_index(pixel)]);
}

// Catmull-Rom without its four corners. A bilinear filter would blur a little more in every frame.
vec3 history_between(vec2 place) {
    if (all(lessThan(abs(place - round(place)), vec2(0.02)))) return history_at(ivec2(round(place)));
    vec2 t = fract(place);
    vec2 weights[4];
    weights[0] = t * (t * (1.0 - 0.5 * t) - 0.5);
    weights[1] = 1.0 + t * t * (1.5 * t - 2.5);
    weights[2] = t * (0.5 + t * (2.0 - 1.5 * t));
    weights[3] = t * t * (0.5 * t - 0.5);
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 step = ivec2(i & 3, i >> 2);
        if (step.x % 3 != 0 || step.y % 3 != 0) {
            sum += vec4(history_at(ivec2(floor(place)) + step - 1), 1.0) * weights[step.x].x * weights[step.y].y;
        }
    }
    return sum.rgb / sum.a;
}

vec3 blend_with_history(ivec2 at, vec3 color, vec2 velocity, uint looseness) {
    vec3 least = color;
    vec3 most = color;
    [[unroll]] for (int i = 0; i < 9; i++) {
        vec3 near = i == 4 ? color : unpack_toned(pass.toned.at[pixel_index(at + ivec2(i % 3, i / 3) - 1)]);
        least = min(least, near);
        most = max(most, near);
    }
    // What stands still may stray a little further, so that a wire thinner than a pixel does not blink.
    float speed = min(length(velocity), 1.0);
    vec3 slack = (most - least) * 0.25 * (1.0 - speed);
    float share = max(pass.fresh_share, mix(0.05, 0.1, speed) + 0.11 * float(looseness));
    return mix(clamp(history_between(vec2(at) + velocity), least - slack, most + slack), color, share);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (!is_in_picture(at)) return;
    uint pixel = pixel_index(at);
    uint word = pass.toned.at[pixel];
    vec3 color = unpack_toned(word);
    vec2 velocity = unpackHalf2x16(pass.velocities.at[pixel]);
    vec2 last = vec2(at) + velocity;
    bool was_in_picture = last == clamp(last, vec2(-0.5), vec2(pass.view.size) - 0.5);
    if (pass.fresh_share < 1.0 && was_in_picture) color = blend_with_history(at, color, velocity, word >> 30);
    pass.resolved.at[pixel] = pack_toned(color, dither(vec2(at)));
    pass.picture.pixels.at[pixel] = pack_color(color, pass.picture.bgra);
}
