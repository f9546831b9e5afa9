#version 460
// Measures the picture's brightness on a grid of samples, and moves the automatic exposure towards it. One workgroup.
#include "common/prelude.glsl"

struct Parameters {
    // What the light is multiplied by before any automatic stops.
    float exposure;
    // How much of the way this frame goes. At 1 the last frame's value is not read.
    float share;
    Out_float stops;
};

#include "common/color.glsl"
#include "common/pass.glsl"

const uint SIDE = 64;
layout(local_size_x = SIDE) in;
layout(set = 3, binding = 0, rgba16f) readonly uniform image2D light;

// The exposure aims at this mean,
const float MIDDLE_GREY = 0.18;
// but makes up only this share of the stops to it, so that a night stays darker than a day.
const float ADAPTATION = 0.8;
const float MOST_STOPS = 12.0;

shared float row_sums[SIDE];

// The mean is of the fourth roots. A logarithm would be led by the darkest pixels, and a plain mean by the lamps.
void main() {
    uint row = gl_LocalInvocationIndex;
    float sum = 0.0;
    for (uint column = 0; column < SIDE; column++) {
        ivec2 at = ivec2((vec2(column, row) + 0.5) / float(SIDE) * vec2(imageSize(light)));
        sum += sqrt(sqrt(luminance(tamed(imageLoad(light, at).rgb))));
    }
    row_sums[row] = sum;
    barrier();
    if (row != 0) return;
    for (uint other = 1; other < SIDE; other++) {
        sum += row_sums[other];
    }
    float mean_stops = 4.0 * log2(max(sum / float(SIDE * SIDE), 1e-6));
    float aim = clamp(ADAPTATION * (log2(MIDDLE_GREY / pass.exposure) - mean_stops), -MOST_STOPS, MOST_STOPS);
    pass.stops.at[0] = pass.share < 1.0 ? mix(pass.stops.at[0], aim, pass.share) : aim;
}
