#version 460
// Blends this frame into the last one's result, found through each pixel's velocity.
//
// The history is held to the spread of the colours around the pixel. In a field that spread is wide, so many frames
// are averaged and nothing shimmers; where something has moved away it is narrow, so nothing trails.
#include "common.glsl"
#include "screen.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

vec3 history_at(ivec2 pixel) {
    return unpack_toned(frame.look.history.at[pixel_index(pixel)]);
}

// Catmull-Rom without its four corners. A bilinear filter would blur a little more in every frame.
vec3 history_between(vec2 place) {
    if (all(lessThan(abs(place - round(place)), vec2(0.02)))) return history_at(ivec2(round(place)));
    vec2 t = fract(place);
    vec2 weights[4] = { t * (t * (1.0 - 0.5 * t) - 0.5), 1.0 + t * t * (1.5 * t - 2.5), t * (0.5 + t * (2.0 - 1.5 * t)), t * t * (0.5 * t - 0.5) };
    vec4 sum = vec4(0.0);
    [[unroll]] for (int i = 0; i < 16; i++) {
        ivec2 step = ivec2(i & 3, i >> 2);
        if (step.x % 3 != 0 || step.y % 3 != 0) sum += vec4(history_at(ivec2(floor(place)) + step - 1), 1.0) * weights[step.x].x * weights[step.y].y;
    }
    return sum.rgb / sum.a;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = pixel_index(at), word = frame.look.toned.at[pixel];
    vec3 color = unpack_toned(word);
    vec2 velocity = unpackHalf2x16(frame.look.velocities.at[pixel]), last = vec2(at) + velocity;
    if (frame.look.fresh_share < 1.0 && last == clamp(last, vec2(-0.5), vec2(frame.view.size) - 0.5)) {
        vec3 least = color, most = color;
        [[unroll]] for (int i = 0; i < 9; i++) {
            vec3 near = i == 4 ? color : unpack_toned(frame.look.toned.at[pixel_index(at + ivec2(i % 3, i / 3) - 1)]);
            least = min(least, near);
            most = max(most, near);
        }
        // What stands still may stray a little further, so that a wire thinner than a pixel does not blink.
        float speed = min(length(velocity), 1.0);
        vec3 slack = (most - least) * 0.25 * (1.0 - speed);
        float share = max(frame.look.fresh_share, mix(0.05, 0.1, speed) + 0.11 * float(word >> 30));
        color = mix(clamp(history_between(last), least - slack, most + slack), color, share);
    }
    frame.look.resolved.at[pixel] = pack_toned(color, dither(vec2(at)));
    write_color(pixel, color);
}
