#version 460
// In place of shading, shows how each pixel came to be drawn. `push.level` is a `Diagram`.
#include "common.glsl"
#include "geometry.glsl"
#include "visibility.glsl"
#include "screen.glsl"
#include "noise.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

// From blue through green and yellow to red.
vec3 heat(float share) {
    return clamp(1.5 - abs(4.0 * (0.1 + 0.8 * clamp(share, 0.0, 1.0)) - vec3(3.0, 2.0, 1.0)), 0.0, 1.0);
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = pixel_index(at);
    uvec2 seen = In_uvec2(frame.visibility).at[pixel];
    const vec3 IMPOSTOR = vec3(0.85, 0.3, 0.9);
    vec3 color = vec3(0.08);
    if (push.level == 3) {
        color = frame.tally.at[pixel] == 0 ? color : heat(log2(float(frame.tally.at[pixel])) / 5.0);
    } else if (push.level == 5) {
        float depth = frame.pyramid[1].texels.at[at.y / 16 * frame.pyramid[1].size.x + at.x / 16];
        color = depth == 0.0 ? color : heat(log2(1.0 / depth) / 16.0);
    } else if (seen.y != 0) {
        bool impostor = seen.x >= FIRST_IMPOSTOR_PAYLOAD;
        uint slot = uint(identity(seen.x) >> 32);
        VisibleCluster cluster = VisibleCluster(0, 0, 0, 0);
        if (!impostor) cluster = visible_cluster(seen.x >> 7);
        if (push.level == 0) color = impostor ? IMPOSTOR : heat(float(cluster.shape >> COARSENESS_SHIFT & 15) / 10.0);
        if (push.level == 1) color = 0.2 + 0.8 * randoms(cluster.geometry + scramble(slot)).rgb;
        if (push.level == 2) color = 0.2 + 0.8 * randoms(slot / CHUNK_SLOTS).rgb;
        if (push.level == 4) color = impostor ? IMPOSTOR : (frame.tally.at[pixel] & 3) == 1 ? vec3(0.2, 0.8, 0.3) : vec3(1.0, 0.55, 0.1);
        // Steps in depth are darkened, so that shapes can be told apart.
        float z = scene_z(at);
        color *= 1.0 - 0.5 * smoothstep(0.0, 0.03, (abs(scene_z(at + ivec2(1, 0)) - z) + abs(scene_z(at + ivec2(0, 1)) - z)) / z);
    }
    write_color(pixel, color);
}
