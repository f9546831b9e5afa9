#version 460
// Turns the visibility buffer into what the CPU can use: for each pixel, the instance's slot and the bits of its z.
// At `push.level` 1 the payload takes the slot's place.
#include "common.glsl"
#include "geometry.glsl"
#include "visibility.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    uvec2 at = gl_GlobalInvocationID.xy;
    if (any(greaterThanEqual(at, frame.view.size))) return;
    uint pixel = at.y * frame.view.size.x + at.x;
    uvec2 seen = In_uvec2(frame.visibility).at[pixel];
    // A blended surface counts where it is at least half opaque.
    for (uint next = frame_has(KEEP_LAYERS) ? frame.first_layers.at[pixel] : 0; next != 0;) {
        Layer layer = In_Layer(frame.lists[LIST_LAYERS].address).at[next - 1];
        if (layer.alpha >= 0.5 && floatBitsToUint(layer.depth) > seen.y) seen = uvec2(layer.payload, floatBitsToUint(layer.depth));
        next = layer.next;
    }
    const uint INFINITY = 0x7f800000;
    Out_uvec2(push.destination).at[pixel] = seen.y == 0
        ? uvec2(NOT_DRAWN, INFINITY)
        : uvec2(push.level == 1 ? seen.x : uint(identity(seen.x) >> 32), floatBitsToUint(frame.view.near / uintBitsToFloat(seen.y)));
}
