// Reads the finished visibility buffer. Needs `pass.view` and `pass.visibility`.
#include "common/view.glsl"
#include "visibility/bands.glsl"

struct Seen {
    uint payload;
    // The bits of a float; 0 for sky.
    uint depth_bits;
};

// The functions below take this, of the nearest pixel that there is.
uint seen_index(ivec2 pixel) {
    return band_index(pass.view.size.x, clamp(pixel, ivec2(0), ivec2(pass.view.size) - 1));
}

Seen seen_at(uint pixel) {
    uvec2 words = unpackUint2x32(pass.visibility.at[pixel]);
    return Seen(words.x, words.y);
}

float depth_at(uint pixel) {
    return In_float(pass.visibility).at[2 * pixel + 1];
}

// Along the view axis. The sky is very far, but finite.
float scene_z(ivec2 pixel) {
    return pass.view.near / max(depth_at(seen_index(pixel)), pass.view.near * 1e-12);
}
