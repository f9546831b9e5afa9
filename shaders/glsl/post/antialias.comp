#version 460
// Blends this frame into the last one's result, found through each pixel's velocity. The result may be larger than
// the frame: its samples then fall on other pixels from frame to frame, and each counts most where it falls.
//
// The history is held to the spread of the colours around the pixel. In a field that spread is wide, so many frames
// are averaged and nothing shimmers. A thing that moves over a field would trail there, so the history also says where
// such things were, and is dropped where one has left.
//
// A wire that is thinner than a pixel is missing from most frames, and so from the colours around it. While the camera
// stands still, a pixel that has shown such a thing is *locked* for a cycle of frames: its history is not held.
#include "common/prelude.glsl"

struct Parameters {
    View view;
    // Of the result.
    uvec2 size;
    // In the frame's pixels: how far it is shifted from the result.
    vec2 jitter;
    ColorTarget picture;
    // The least share that this frame has in the result; 1 if there is no history.
    float fresh_share;
    bool is_camera_still;
    In_uint64_t visibility;
    // For each pixel of the result, the frame at which its lock ends.
    Out_uint locks;
    uint frame;
    uint cycle_length;
};

#include "common/color.glsl"
#include "common/grid.glsl"
#include "common/filters.glsl"
#include "common/view.glsl"
#include "visibility/depth.glsl"

layout(constant_id = 0) const bool UPSCALES = true;
// What tone_map.comp wrote: for single texels, and for filtering.
layout(set = 3, binding = 1, rgb10_a2) readonly uniform image2D toned;
layout(set = 2, binding = 0) uniform sampler2D filtered_toned;
layout(set = 3, binding = 2, rg16f) readonly uniform image2D velocities;
// The last frame's `resolved`.
layout(set = 2, binding = 1) uniform sampler2D history;
// Its alpha is 3 at and beside a moving thing, and counts down to 0 in the frames after that has left.
layout(set = 3, binding = 0, rgb10_a2) writeonly uniform image2D resolved;

// A sample's weight is a Gaussian of its distance in the result's pixels, with this in the exponent (Karis 2014).
const float SHARPNESS = 2.29;

// What the frame has at and around a pixel.
struct Surroundings {
    vec3 color;
    float looseness;
    vec3 least;
    vec3 most;
    bool has_moved;
    // Whether it is brighter, or darker, than both of its neighbours in its row, and likewise in its column.
    bvec2 stands_out;
};

Surroundings surroundings(ivec2 pixel) {
    vec4 own = imageLoad(toned, pixel);
    vec4 least = own;
    vec4 most = own;
    float steps[9];
    [[unroll]] for (int i = 0; i < 9; i++) {
        if (i == 4) continue;
        ivec2 beside = clamp(pixel + ivec2(i % 3, i / 3) - 1, ivec2(0), ivec2(pass.view.size) - 1);
        vec4 near = imageLoad(toned, beside);
        steps[i] = luminance(own.rgb - near.rgb);
        least = min(least, near);
        most = max(most, near);
    }
    float mark = round(own.a * MOVED);
    const float LEAST_STEP = 0.02;
    bvec2 stands_out = greaterThan(vec2(steps[3] * steps[5], steps[1] * steps[7]), vec2(LEAST_STEP * LEAST_STEP));
    return Surroundings(own.rgb, mark <= LOOSEST ? mark : 0.0, least.rgb, most.rgb, most.a > 0.9, stands_out);
}

// Whether the pixel shows another triangle than those on both sides. The thin shadow of a moving thing does not.
bool is_apart(ivec2 pixel, ivec2 step) {
    uint own = seen_at(seen_index(pixel)).payload;
    return own != seen_at(seen_index(pixel - step)).payload && own != seen_at(seen_index(pixel + step)).payload;
}

// Renews or ends the lock of the pixel `at`, and says whether it has one.
bool update_lock(ivec2 at, ivec2 pixel, Surroundings fresh, bool is_steady) {
    uint index = at.y * pass.size.x + at.x;
    uint end = pass.locks.at[index];
    bool is_thin = is_steady
        && (fresh.stands_out.x && is_apart(pixel, ivec2(1, 0)) || fresh.stands_out.y && is_apart(pixel, ivec2(0, 1)));
    if (is_thin) pass.locks.at[index] = pass.frame + pass.cycle_length + 1;
    if (!is_steady && end != 0) pass.locks.at[index] = 0;
    return is_steady && pass.frame < end;
}

// How much more than on average a sample counts that lies `offset` from a pixel of the result.
float sample_weight(vec2 offset, vec2 scale) {
    float mean = min(3.14159265 / SHARPNESS * scale.x * scale.y, 1.0);
    return exp(-SHARPNESS * dot(offset, offset)) / mean;
}

void main() {
    ivec2 at = grid_place();
    if (any(greaterThanEqual(at, pass.size))) return;
    vec2 scale = UPSCALES ? vec2(pass.view.size) / vec2(pass.size) : vec2(1.0);
    vec2 place = (vec2(at) + 0.5) * scale + pass.jitter;
    ivec2 pixel = UPSCALES ? clamp(ivec2(place), ivec2(0), ivec2(pass.view.size) - 1) : at;
    Surroundings fresh = surroundings(pixel);
    vec2 velocity = imageLoad(velocities, pixel).xy / scale;
    vec2 last = vec2(at) + 0.5 + velocity;

    bool has_history = pass.fresh_share < 1.0 && last == clamp(last, vec2(0.0), vec2(pass.size));
    vec4 past = vec4(0.0);
    if (has_history) past = texelFetch(history, min(NEAREST_INT(floor(last)), ivec2(pass.size) - 1), 0);
    float countdown = round(past.a * MOVED);
    bool is_still = all(lessThanEqual(abs(velocity), vec2(0.02)));
    bool is_steady = is_still && !fresh.has_moved && fresh.looseness == 0.0 && countdown == 0.0;
    bool is_locked = pass.is_camera_still && update_lock(at, pixel, fresh, is_steady);
    vec3 color = fresh.color;
    if (has_history && (fresh.has_moved || countdown < MOVED)) {
        if (!is_still) past.rgb = sharply_between(history, last);
        // What stands still may stray a little further, so that a wire thinner than a pixel does not blink.
        float speed = min(length(velocity), 1.0);
        vec3 slack = (fresh.most - fresh.least) * 0.25 * (1.0 - speed);
        float share = max(pass.fresh_share, mix(0.05, 0.1, speed) + 0.165 * fresh.looseness);
        if (!fresh.has_moved && countdown > 0.0) share = max(share, 1.0 / (MOVED + 1.0 - countdown));
        if (UPSCALES) {
            float weighted = share * sample_weight((vec2(pixel) + 0.5 - place) / scale, scale);
            share = weighted / (weighted + 1.0 - share);
        }
        color = mix(is_locked ? past.rgb : clamp(past.rgb, fresh.least - slack, fresh.most + slack), color, share);
    } else if (UPSCALES) {
        color = between_texels(filtered_toned, place).rgb;
    }
    countdown = fresh.has_moved ? MOVED : max(countdown - 1.0, 0.0);
    imageStore(resolved, at, vec4(color + (dither(vec2(at)) - 0.5) / 1023.0, countdown / MOVED));
    pass.picture.pixels.at[at.y * pass.size.x + at.x] = pack_color(color, pass.picture.bgra);
}
